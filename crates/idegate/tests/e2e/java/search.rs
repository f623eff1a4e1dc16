//! What a name finds, and in which order.

use serde_json::json;

use idegate_testkit::java::{jar, jdk};

use super::plain_sandbox;
use super::replies::{SEARCH, fuzzy, names, search};

const LIBRARY: &str = "package acme;
public class ZebraCrossingGuard {
    public interface Whistle { enum Pitch { HIGH { }, LOW } }
    Object anonymous = new Object() { };
    void blow() { class LocalZebra { } }
}
class Zebra { }
class ZebraHerd { }
class PlainsZebra { }
class StringUtils { }
class Zebra$Dollar { }
";

const OWN: &str = "package app;
public class Okapi {
    record Stripe(int width) { @interface Wide { } }
    void run() { class LocalOkapi { } new Thread() { }; }
}
enum OkapiKind { }
class Zebra { }
";

#[test]
fn strict_and_fuzzy_names_find_types_of_the_project_its_jars_and_the_jdk() {
    let sandbox = plain_sandbox(&jdk(17));
    let files = [
        ("src/app/Okapi.java", OWN),
        ("src/app/package-info.java", "package app;\n"),
        ("src/Homeless.java", "class Homeless { }\n"),
    ];
    let project = sandbox.project("zoo", &files);
    let library = [
        ("acme/ZebraCrossingGuard.java", LIBRARY),
        ("acme/package-info.java", "@Deprecated package acme;"),
        ("module-info.java", "module acme { }"),
    ];
    jar(&project.root.join("lib/deep/acme.jar"), &library);
    let client = &mut sandbox.relay(&project);

    let whistle = "acme.ZebraCrossingGuard.Whistle";
    let strict: &[(&str, &[&str])] = &[
        ("Okapi", &["app.Okapi"]),
        ("OkapiKind", &["app.OkapiKind"]),
        ("Homeless", &["Homeless"]),
        ("Zebra", &["app.Zebra", "acme.Zebra"]),
        ("acme.Zebra", &["acme.Zebra"]),
        ("ConcurrentHashMap", &["java.util.concurrent.ConcurrentHashMap"]),
        ("Wide", &["app.Okapi.Stripe.Wide"]),
        ("app.Okapi$Stripe", &["app.Okapi.Stripe"]),
        ("Whistle", &[whistle]),
        ("ZebraCrossingGuard.Whistle", &[whistle]),
        ("acme.ZebraCrossingGuard$Whistle", &[whistle]),
        ("Pitch", &["acme.ZebraCrossingGuard.Whistle.Pitch"]),
        ("java.util.Map.Entry", &["java.util.Map.Entry"]),
        ("java.util.Map$Entry", &["java.util.Map.Entry"]),
        ("ZebraCross", &[]),
        ("other.Zebra", &[]),
        ("cme.Zebra", &[]),
        ("LocalZebra", &[]),
        ("LocalOkapi", &[]),
        ("acme.ZebraCrossingGuard$1", &[]),
        ("package-info", &[]),
        ("module-info", &[]),
    ];
    for (name, expected) in strict {
        assert_eq!(search(client, name), *expected, "{name}");
    }
    assert_eq!(client.call(SEARCH, json!({"name": "NoSuchAnimal"})).text(), "[]");
    assert_eq!(search(client, "acme.Zebra$Dollar").len(), 1);

    // J1
    let utilities = search(client, "StringUtils");
    assert_eq!(utilities[0], "acme.StringUtils");
    assert!(utilities.contains(&"com.sun.tools.javac.util.StringUtils".into()), "{utilities:?}");
    let lists = search(client, "List");
    assert!(lists[..2].contains(&"java.util.List".into()), "{lists:?}");

    for pattern in ["CrossingGu", "crossinggu", "ZCG", "ZeCrGu", "Zeb*Guard", "acme.*Guard"] {
        let found = fuzzy(client, pattern);
        assert_eq!(found.first().map(String::as_str), Some("acme.ZebraCrossingGuard"), "{pattern}");
    }
    let zebras = fuzzy(client, "Zebra");
    assert_eq!(zebras[..2], ["app.Zebra", "acme.Zebra"]);
    let rank = |name: &str| zebras.iter().position(|hit| hit == name).expect(name);
    assert!(rank("acme.ZebraHerd") < rank("acme.PlainsZebra"), "{zebras:?}");
    assert!(!zebras.iter().any(|hit| hit.contains("Local") || hit.contains('1')), "{zebras:?}");
    assert_eq!(fuzzy(client, "Z.+a|"), [""; 0]);

    let cut = client.call(SEARCH, json!({"name": "Zebra", "matchMode": "fuzzy", "maxResults": 2}));
    assert_eq!(names(&cut.json()), zebras[..2]);
    assert!(
        cut.hints[0].starts_with("Incomplete:") && cut.hints[0].contains("maxResults"),
        "{cut:?}"
    );
    let many = client.call(SEARCH, json!({"name": "Exception", "matchMode": "fuzzy"}));
    assert_eq!(many.json().as_array().unwrap().len(), 100);
    assert!(many.hints[0].starts_with("Incomplete:"), "{many:?}");
    let exact = client.call(SEARCH, json!({"name": "Zebra", "max_results": "2"}));
    assert!(exact.hints.is_empty() && names(&exact.json()).len() == 2, "{exact:?}");

    let routed = client.call(SEARCH, json!({"name": "Okapi", "workspacePaths": [project.root]}));
    assert_eq!(routed.json(), json!(["app.Okapi"]));
    let unknown_mode = json!({"name": "Okapi", "matchMode": "regex"});
    let failure = client.call(SEARCH, unknown_mode).failure("invalid_arguments");
    assert!(failure.to_string().contains("fuzzy"), "{failure}");
    for arguments in [json!({}), json!({"name": " "}), json!({"name": "A".repeat(4097)})] {
        client.call(SEARCH, arguments).failure("invalid_arguments");
    }
    assert_eq!(sandbox.pids("bin/java"), [0; 0], "these tools need no JVM");
}
