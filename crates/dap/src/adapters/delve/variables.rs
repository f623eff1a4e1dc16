//! Members a page at a time, and values without delve's repetitions.

use serde_json::{Value, json};

use super::mediator::{Answer, Mediator};
use crate::connection::Failure;

impl Mediator {
    pub async fn variables(&self, arguments: Value) -> Answer {
        let mut reference = arguments["variablesReference"].as_i64().unwrap_or_default();
        let start = arguments["start"].as_u64().unwrap_or_default();
        let count = arguments["count"].as_u64().unwrap_or(u64::MAX);
        let mut hops = 0..2;
        let members = loop {
            let length = self.known.lock().lengths.get(&reference).copied();
            if let Some(length) = length {
                break self
                    .elements(reference, start, count.min(length.saturating_sub(start)))
                    .await?;
            }
            let all = self.members(json!({"variablesReference": reference})).await?;
            match all.as_slice() {
                // The members of a pointer or an interface are those of what it holds.
                [held]
                    if is_held(held)
                        && held["variablesReference"] != 0
                        && hops.next().is_some() =>
                {
                    reference = held["variablesReference"].as_i64().unwrap_or_default();
                }
                _ => {
                    break named(all)
                        .into_iter()
                        .skip(start as usize)
                        .take(count as usize)
                        .collect();
                }
            }
        };
        Ok(json!({"variables": members}))
    }

    pub async fn members(&self, arguments: Value) -> Result<Vec<Value>, Failure> {
        let mut answer = self.ask("variables", arguments).await?;
        let Value::Array(mut members) = answer["variables"].take() else { return Ok(Vec::new()) };
        members.iter_mut().for_each(|member| self.adopt(member, "value"));
        Ok(members)
    }

    /// Without the filter, delve gives the first 64 whatever is asked for.
    async fn elements(
        &self,
        reference: i64,
        start: u64,
        count: u64,
    ) -> Result<Vec<Value>, Failure> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let page = json!({"variablesReference": reference, "filter": "indexed", "start": start, "count": count});
        let (mut elements, mut key) = (Vec::new(), None);
        for mut element in self.members(page).await? {
            let name = element["name"].as_str().unwrap_or_default();
            // An entry whose key and value both have members comes as two.
            if name.starts_with("[key ") {
                key = element["value"].as_str().map(str::to_owned);
                continue;
            }
            if let Some(key) = key.take().or_else(|| (!name.starts_with('[')).then(|| name.into()))
            {
                element["name"] = format!("[{key}]").into();
            }
            elements.push(element);
        }
        Ok(elements)
    }

    /// Notes the length of a variable or result, and shortens the value in its `field`.
    pub fn adopt(&self, variable: &mut Value, field: &str) {
        let reference = variable["variablesReference"].as_i64();
        if let Some((reference, length)) = reference.zip(variable["indexedVariables"].as_u64()) {
            self.known.lock().lengths.insert(reference, length);
        }
        // A map's entry has the type `key: value`.
        let kind = variable["type"].as_str().unwrap_or_default();
        let kind = kind.split_once(": ").map_or(kind, |(_, of_value)| of_value).to_owned();
        let value = variable[field].as_str().unwrap_or_default();
        variable[field] = plain(value, &kind).into();
        variable["type"] = kind.into();
    }
}

fn is_held(member: &Value) -> bool {
    member["name"] == ""
        || member["evaluateName"].as_str().is_some_and(|name| name.ends_with(".(data)"))
}

fn named(mut members: Vec<Value>) -> Vec<Value> {
    // A function's unnamed results hold nothing until it returns.
    let is_unset =
        |member: &Value| member["name"].as_str().is_some_and(|name| name.starts_with("~r"));
    members.retain(|member| !is_unset(member));
    let mut hidden: Vec<String> = Vec::new();
    for member in members.iter_mut().rev() {
        let name = member["name"].as_str().unwrap_or_default();
        if let Some(name) = name.strip_prefix('(').and_then(|name| name.strip_suffix(')')) {
            hidden.push(name.into());
            let number = hidden.iter().filter(|other| *other == name).count() + 1;
            member["name"] = format!("{name} #{number}").into();
        } else if name.is_empty() {
            member["name"] = "*".into();
        }
    }
    members
}

/// Without the type before it, and without an unsigned number's second spelling.
fn plain<'a>(value: &'a str, kind: &str) -> &'a str {
    if let Some((number, _)) =
        value.split_once(" = 0x").filter(|(number, _)| number.parse::<u64>().is_ok())
    {
        return number;
    }
    // Values name a package without its path.
    let short = kind.rsplit('/').next().unwrap_or(kind);
    [kind, short]
        .iter()
        .find_map(|kind| value.strip_prefix(kind)?.strip_prefix(' '))
        .unwrap_or(value)
}
