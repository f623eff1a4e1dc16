//! The argument reader: forgiving where the meaning is plain, and exact about the rest.

use idegate_system::text::shorten;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Kind, MAX_QUERY_CHARS, Parameter, Presence, ToolSpec};
use crate::{Error, Result};

/// A call's arguments under their proper names and types, with the defaults filled in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// Also returns a hint that names the arguments which were ignored.
    pub fn read(tool: &ToolSpec, given: &Map<String, Value>) -> Result<(Self, Option<String>)> {
        let mut values = Map::new();
        let mut ignored = Vec::new();
        for (key, value) in given.iter().filter(|(_, value)| !value.is_null()) {
            let Some(parameter) = parameter_named(tool, key)? else {
                ignored.push(format!("`{}`", shorten(key, 40)));
                continue;
            };
            let Some(value) = convert(parameter, value)? else { continue };
            if values.insert(parameter.name.into(), value.clone()).is_some_and(|old| old != value) {
                let message =
                    format!("`{}` was given twice, with different values.", parameter.name);
                return Err(Error::invalid_arguments(message).hint("Pass it once."));
            }
        }
        for parameter in tool.parameters {
            match parameter.presence {
                _ if values.contains_key(parameter.name) => {}
                Presence::Optional => {}
                Presence::Default(text) => {
                    let default = convert(parameter, &text.into())?;
                    values.extend(default.map(|value| (parameter.name.into(), value)));
                }
                Presence::Required => {
                    let Parameter { name, description, .. } = parameter;
                    let message = format!("{} needs `{name}`: {description}", tool.name);
                    return Err(Error::invalid_arguments(message).hint(usage(tool)));
                }
            }
        }
        let hint = (!ignored.is_empty())
            .then(|| format!("Ignored {}. {}", shorten(&ignored.join(", "), 200), usage(tool)));
        Ok((Self(values), hint))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub fn integer(&self, name: &str) -> Option<u64> {
        self.0.get(name)?.as_u64()
    }

    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.get(name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn into_typed<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_value(self.0.into())
            .map_err(|error| Error::invalid_arguments(format!("The arguments don't fit: {error}.")))
    }
}

/// The known name that `given` is a slip of the pen for, if any.
pub fn closest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = fold(&shorten(given, 64));
    let scored = known.into_iter().filter_map(|name| {
        let folded = fold(name);
        let distance = strsim::damerau_levenshtein(&given, &folded);
        let shorter = given.len().min(folded.len());
        let is_slip = distance <= if shorter > 5 { 2 } else { 1 };
        // `filePath` for `file`, and `timeout` for `timeoutSeconds`.
        let is_stem = shorter >= 4 && (given.starts_with(&folded) || folded.starts_with(&given));
        (is_slip || is_stem).then_some((distance, name))
    });
    scored.min().map(|(_, name)| name)
}

/// The same for `maxResults`, `max_results` and `MaxResults`.
fn fold(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-')).flat_map(char::to_lowercase).collect()
}

fn usage(tool: &ToolSpec) -> String {
    let names: Vec<&str> = tool.parameters.iter().map(|parameter| parameter.name).collect();
    match names.as_slice() {
        [] => format!("{} takes no arguments but workspace.", tool.name),
        names => format!("{} takes {}.", tool.name, names.join(", ")),
    }
}

fn parameter_named<'a>(tool: &'a ToolSpec, key: &str) -> Result<Option<&'a Parameter>> {
    let exact = tool.accepted_parameters().find(|parameter| parameter.name == key);
    let folded = || tool.accepted_parameters().find(|parameter| fold(parameter.name) == fold(key));
    if let Some(parameter) = exact.or_else(folded) {
        return Ok(Some(parameter));
    }
    match closest(key, tool.accepted_parameters().map(|parameter| parameter.name)) {
        None => Ok(None),
        Some(name) => {
            let message = format!("{} has no parameter `{}`.", tool.name, shorten(key, 40));
            Err(Error::invalid_arguments(message).hint(format!("Use `{name}`.")))
        }
    }
}

/// `None` for a value that means "absent".
fn convert(parameter: &Parameter, value: &Value) -> Result<Option<Value>> {
    let refuse = |expected: &str| {
        let given = shorten(&value.to_string(), 80);
        Error::invalid_arguments(format!("`{}` must be {expected}, not {given}.", parameter.name))
    };
    let text = scalar_text(value);
    if parameter.kind != Kind::LongText && text.as_deref().is_some_and(|t| t.trim().is_empty()) {
        return Ok(None);
    }
    let converted = match (parameter.kind, text) {
        (Kind::Text, Some(text)) => bounded(parameter, text)?.into(),
        (Kind::LongText | Kind::TextOrList, Some(text)) => text.into(),
        (Kind::Text | Kind::LongText, None) => return Err(refuse("a string")),
        (Kind::Integer { least, most }, text) => {
            let number = text.and_then(|text| text.trim().parse::<f64>().ok());
            let number = number.filter(|number| number.fract() == 0.0).map(|number| number as i64);
            match number.ok_or_else(|| refuse("a whole number"))? {
                number if number < least => return Err(refuse(&format!("at least {least}"))),
                number if number > most => return Err(refuse(&format!("at most {most}"))),
                number => number.into(),
            }
        }
        (Kind::Boolean, text) => match text.map(|text| fold(text.trim())).as_deref() {
            Some("true" | "1") => true.into(),
            Some("false" | "0") => false.into(),
            _ => return Err(refuse("true or false")),
        },
        (Kind::Choice(choices), text) => {
            let given = fold(text.unwrap_or_default().trim());
            let choice = choices.iter().find(|choice| fold(choice) == given);
            (*choice.ok_or_else(|| refuse(&format!("\"{}\"", choices.join("\" or \""))))?).into()
        }
        (Kind::List | Kind::TextOrList, text) => {
            // Some clients send an array as its JSON text.
            let items = match text {
                Some(text) => serde_json::from_str(&text).ok().or(Some(vec![text])),
                None => value.as_array().and_then(|items| items.iter().map(scalar_text).collect()),
            };
            let items: Vec<String> = items.ok_or_else(|| refuse("an array of strings"))?;
            if items.is_empty() {
                return Ok(None);
            }
            items.into_iter().map(|item| bounded(parameter, item)).collect::<Result<Value>>()?
        }
        (Kind::Object, text) => {
            let object =
                text.map_or_else(|| Some(value.clone()), |t| serde_json::from_str(&t).ok());
            object.filter(Value::is_object).ok_or_else(|| refuse("a JSON object"))?
        }
    };
    Ok(Some(converted))
}

fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

fn bounded(parameter: &Parameter, text: String) -> Result<String> {
    let length = text.chars().count();
    if length <= MAX_QUERY_CHARS {
        return Ok(text);
    }
    let name = parameter.name;
    let message = format!("`{name}` has {length} characters; the limit is {MAX_QUERY_CHARS}.");
    Err(Error::invalid_arguments(message).hint("Shorten it."))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::catalogue::Effect;

    const TOOL: ToolSpec = ToolSpec {
        name: "probe",
        description: "",
        effect: Effect::ReadOnly,
        parameters: &[
            Parameter::required("query", Kind::Text, "A name."),
            Parameter::defaulted("maxResults", Kind::POSITIVE, "16", ""),
            Parameter::optional("direction", Kind::Choice(&["callees", "callers"]), ""),
            Parameter::optional("depth", Kind::DEPTH, ""),
            Parameter::optional("files", Kind::List, ""),
            Parameter::optional("tail", Kind::Boolean, ""),
            Parameter::optional("variables", Kind::Object, ""),
        ],
    };

    fn read(given: Value) -> Result<(Value, Option<String>)> {
        let (arguments, hint) = Arguments::read(&TOOL, given.as_object().unwrap())?;
        Ok((arguments.0.into(), hint))
    }

    #[test]
    fn plain_meanings_are_accepted() {
        let given = json!({"query": 12, "max_results": "3", "direction": "Callers", "depth": null,
            "files": "a.c", "tail": "false", "variables": "{\"A\":\"1\"}", "workspacePaths": []});
        let expected = json!({"query": "12", "maxResults": 3, "direction": "callers",
            "files": ["a.c"], "tail": false, "variables": {"A": "1"}});
        assert_eq!(read(given).unwrap(), (expected, None));
    }

    #[test]
    fn an_unrelated_argument_is_ignored_with_a_hint() {
        let (values, hint) = read(json!({"query": "x", "reason": "curious"})).unwrap();
        assert_eq!(values, json!({"query": "x", "maxResults": 16}));
        assert!(hint.unwrap().starts_with("Ignored `reason`. probe takes query, maxResults"));
    }

    #[test]
    fn mistakes_name_what_is_right() {
        for (given, expected) in [
            (json!({}), "probe needs `query`"),
            (json!({"query": " "}), "probe needs `query`"),
            (json!({"qeury": "x"}), "Use `query`."),
            (json!({"query": "x", "maxResult": 1}), "Use `maxResults`."),
            (json!({"query": "x", "direction": "up"}), "\"callees\" or \"callers\", not \"up\""),
            (json!({"query": "x", "depth": 11}), "at most 10"),
            (json!({"query": "x", "depth": 1.5}), "a whole number"),
            (json!({"query": "x", "maxResults": 1, "max_results": 2}), "given twice"),
            (json!({"query": "x".repeat(4097)}), "the limit is 4096"),
            (json!({"query": ["x"]}), "must be a string"),
        ] {
            let error = read(given).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
