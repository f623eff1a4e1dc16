//! Asking the two Java tools, and taking their replies apart.

use serde_json::{Value, json};

use idegate_testkit::{Client, Outcome, wait_until};

pub const SEARCH: &str = "searchJavaTypes";
pub const SOURCE: &str = "getSourceCodeByFQN";

/// The line that says why a reply may not be right.
pub fn incompleteness(reply: &Outcome) -> Option<&str> {
    let mut lines = blocks(reply).flat_map(str::lines);
    lines.find(|line| line.starts_with("Incomplete:"))
}

fn blocks(reply: &Outcome) -> impl Iterator<Item = &str> {
    [&reply.text].into_iter().chain(&reply.hints).map(String::as_str)
}

fn ask_until(client: &mut Client, arguments: Value, holds: impl Fn(&Outcome) -> bool) -> Outcome {
    let mut reply = None;
    wait_until(&format!("the search for {arguments} settles"), || {
        let reply = reply.insert(client.call(SEARCH, arguments.clone()));
        reply.is_error || holds(reply)
    });
    reply.unwrap()
}

/// The first answer that claims to be complete, which therefore must be right.
#[track_caller]
pub fn search_with(client: &mut Client, arguments: Value) -> Value {
    ask_until(client, arguments, |reply| incompleteness(reply).is_none()).json()
}

#[track_caller]
pub fn search(client: &mut Client, name: &str) -> Vec<String> {
    names(&search_with(client, json!({"name": name})))
}

#[track_caller]
pub fn fuzzy(client: &mut Client, name: &str) -> Vec<String> {
    names(&search_with(client, json!({"name": name, "matchMode": "fuzzy", "maxResults": 150})))
}

/// The hits of the first answer that is incomplete for this reason. None before may be complete.
#[track_caller]
pub fn search_despite(client: &mut Client, name: &str, reason: &str) -> Vec<String> {
    let reply = ask_until(client, json!({"name": name}), |reply| {
        incompleteness(reply).is_none_or(|line| line.contains(reason))
    });
    assert!(reply.hints.first().is_some_and(|block| block.starts_with("Incomplete:")), "{reply:?}");
    names(&reply.json())
}

/// Hits that each exist in one version.
#[track_caller]
pub fn names(hits: &Value) -> Vec<String> {
    serde_json::from_value(hits.clone()).unwrap_or_else(|_| panic!("not plain names: {hits}"))
}

/// Hits that exist in several versions: each `fqn`, with its `uriPath`.
#[track_caller]
pub fn copies(client: &mut Client, name: &str) -> Vec<(String, String)> {
    let hits = search_with(client, json!({"name": name}));
    let field = |hit: &Value, key| hit[key].as_str().unwrap_or_else(|| panic!("{hits}")).to_owned();
    hits.as_array().unwrap().iter().map(|hit| (field(hit, "fqn"), field(hit, "uriPath"))).collect()
}

#[derive(Debug)]
pub struct Source {
    /// What follows the opening fence.
    pub label: String,
    pub code: String,
    /// All outside the fences, in any block.
    pub remarks: String,
}

#[track_caller]
pub fn source_with(client: &mut Client, arguments: Value) -> Source {
    Source::of(&client.call(SOURCE, arguments))
}

#[track_caller]
pub fn source(client: &mut Client, name: &str) -> Source {
    source_with(client, json!({"fullyQualifiedName": name}))
}

#[track_caller]
pub fn methods(client: &mut Client, name: &str, methods: &[&str]) -> Source {
    source_with(client, json!({"fullyQualifiedName": name, "methodNames": methods}))
}

/// The text of a call that must fail.
#[track_caller]
pub fn refusal(client: &mut Client, arguments: Value) -> String {
    let reply = client.call(SOURCE, arguments);
    assert!(reply.is_error, "{reply:?}");
    let failure: Value = serde_json::from_str(&reply.text).unwrap();
    assert!(failure["error"].is_string() && failure["message"].is_string(), "{failure}");
    assert_ne!(failure["error"], "internal_error", "{failure}");
    reply.text
}

impl Source {
    #[track_caller]
    pub fn of(reply: &Outcome) -> Self {
        let text = reply.text();
        let label_start = text.find(|letter| letter != '`').unwrap();
        assert!(label_start >= 3, "no fenced block: {text}");
        let (fence, rest) = text.split_at(label_start);
        let (label, rest) = rest.split_once('\n').unwrap();
        let (code, after) = rest.split_once(&format!("\n{fence}")).expect("no closing fence");
        let remarks = format!("{after}\n{}", reply.hints.join("\n")).trim().to_owned();
        Self { label: label.to_owned(), code: code.to_owned(), remarks }
    }

    /// Checks that this is the original, line ends aside, and claims nothing else.
    #[track_caller]
    pub fn assert_is(&self, original: &str) {
        let (shown, written) = (self.code.trim_end().lines(), original.trim_end().lines());
        assert!(shown.eq(written), "{self:?}\nis not\n{original}");
        let remarks = self.remarks.to_lowercase();
        assert!(!remarks.contains("decompiled") && !remarks.contains("outline"), "{remarks}");
    }

    /// Checks that it says what it is instead of the original: `decompiled` or `outline`.
    #[track_caller]
    pub fn assert_labelled(&self, word: &str) {
        assert!(format!("{self:?}").to_lowercase().contains(word), "{word}: {self:?}");
    }

    #[track_caller]
    pub fn assert_has(&self, present: &[&str], absent: &[&str]) {
        for text in present {
            assert!(self.code.contains(text), "no {text:?} in\n{}", self.code);
        }
        for text in absent {
            assert!(!self.code.contains(text), "{text:?} in\n{}", self.code);
        }
    }

    /// The numbers of the numbered lines, each of which must be that line of the original.
    #[track_caller]
    pub fn true_line_numbers(&self, original: &str) -> Vec<usize> {
        let written: Vec<&str> = original.lines().collect();
        let numbered = self.code.lines().filter_map(|line| {
            let (number, text) = line.split_once('|')?;
            Some((number.parse::<usize>().ok()?, text))
        });
        let checked = numbered.map(|(number, text)| {
            assert_eq!(text, written[number - 1], "line {number} of\n{}", self.code);
            number
        });
        checked.collect()
    }
}
