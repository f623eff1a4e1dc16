//! Which locals a step changed, from what the stop reports have read anyway.

use idegate_model::debugger::{Frame, Mark, Motion, ThreadId, Variable};
use idegate_system::text::shorten;

const VALUE_CHARS: usize = 60;
/// Shown ahead of the first difference between two long values.
const LEAD_CHARS: usize = 20;
const MOST_CHARS: usize = 280;
const MOST_NAMED: usize = 5;

/// One call of a function, as a stop report found it.
pub struct Sighting {
    pub thread: ThreadId,
    /// Its own frame, then its callers'.
    pub frames: Vec<Frame>,
    pub is_stack_cut: bool,
    pub locals: Vec<Variable>,
    pub are_locals_cut: bool,
    /// Whether its line ends the call.
    pub is_returning: bool,
}

/// The calls that were seen since the program last ran freely, and that have not returned.
#[derive(Default)]
pub struct Trail {
    /// Of the latest stop that was reported.
    mark: Mark,
    /// The innermost last.
    sightings: Vec<Sighting>,
    /// The mark that the latest step set out from.
    step: Option<(Mark, Motion)>,
    /// What the report of `mark` said, so that it reads the same to all who ask.
    told: Option<String>,
}

impl Trail {
    pub fn begin_step(&mut self, from: Mark, motion: Motion) {
        self.step = Some((from, motion));
    }

    /// The stop that was `from` may have been recorded again, as `now`.
    pub fn stay(&mut self, from: Mark, now: Mark) {
        if self.step.take().is_some() && self.mark == from {
            self.mark = now;
        }
    }

    /// After an expression that may have changed any frame's values.
    pub fn forget(&mut self) {
        self.sightings.clear();
    }

    /// What changed, if a step led here and this very call was seen before.
    pub fn visit(&mut self, mark: Mark, now: Sighting) -> Option<String> {
        if mark < self.mark {
            return None;
        }
        let is_new = mark > self.mark;
        if is_new {
            match self.step.filter(|&(from, _)| from == self.mark && from.0 + 1 == mark.0) {
                None => self.sightings.clear(),
                Some((_, Motion::StepOut)) => drop(self.sightings.pop()),
                Some(_) => {}
            }
        }
        let same = self.sightings.iter().position(|old| old.is_at(&now, 0));
        let before = same.map(|index| self.sightings.remove(index));
        if is_new {
            let before =
                before.filter(|old| !old.is_returning || old.frames[0].line < now.frames[0].line);
            self.told = before.map(|before| describe(&before, &now));
        }
        self.sightings.retain(|old| (1..now.frames.len()).any(|depth| old.is_at(&now, depth)));
        self.sightings.push(now);
        self.mark = mark;
        self.told.clone()
    }
}

impl Sighting {
    /// Whether this call is the one that is `depth` frames out from `now`.
    fn is_at(&self, now: &Self, depth: usize) -> bool {
        let is_same_function =
            |a: &Frame, b: &Frame| (&a.function, &a.file) == (&b.function, &b.file);
        let (Some((own, callers)), Some((theirs, their_callers))) =
            (self.frames.split_first(), now.frames[depth..].split_first())
        else {
            return false;
        };
        let is_as_deep = match self.is_stack_cut || now.is_stack_cut {
            // Without the stack's end, the levels of a recursion all look alike.
            true => {
                !their_callers.is_empty()
                    && !callers.iter().any(|caller| is_same_function(caller, own))
            }
            false => callers.len() == their_callers.len(),
        };
        self.thread == now.thread
            && is_as_deep
            && is_same_function(own, theirs)
            && callers
                .iter()
                .zip(their_callers)
                .all(|(a, b)| is_same_function(a, b) && a.line == b.line)
    }

    /// Those with a value, each under its name and the number of outer ones that it hides.
    fn named(&self) -> Vec<((&str, usize), &Variable)> {
        fn split(name: &str) -> (&str, usize) {
            let numbered =
                name.rsplit_once(" #").and_then(|(name, n)| Some((name, n.parse().ok()?)));
            numbered.unwrap_or((name, 1))
        }
        let key = |local| {
            let (name, number) = split(local);
            let namesakes = self.locals.iter().filter(|other| split(&other.name).0 == name).count();
            (name, namesakes.saturating_sub(number))
        };
        // What is in parentheses is the debugger's own, such as a return value.
        let own = self.locals.iter().filter(|local| {
            !local.name.starts_with('(') && !local.value.starts_with("<not initiali")
        });
        own.map(|local| (key(&local.name), local)).collect()
    }
}

fn describe(before: &Sighting, now: &Sighting) -> String {
    let (old, mut lines, mut hiding) = (before.named(), Vec::new(), Vec::new());
    for (key, local) in now.named() {
        let name = shorten(&local.name, VALUE_CHARS);
        match old.iter().find(|(own, _)| *own == key).map(|(_, old)| old) {
            Some(old) if old.value != local.value => {
                lines.push(format!("{name}: {}", contrast(&old.value, &local.value)))
            }
            Some(_) if may_hide_something(local) => hiding.push(name),
            None if !before.are_locals_cut => {
                lines.push(format!("{name} = {} (new)", shorten(&local.value, VALUE_CHARS)))
            }
            _ => {}
        }
    }
    let (count, mut used) = (lines.len(), 0);
    lines.retain(|line| {
        used += line.chars().count() + 1;
        used <= MOST_CHARS
    });
    if lines.len() < count {
        lines.push(format!("[and {} more]", count - lines.len()));
    }
    if hiding.len() > MOST_NAMED {
        hiding.splice(MOST_NAMED.., ["…".into()]);
    }
    let is_cut = before.are_locals_cut || now.are_locals_cut;
    if count == 0 && (is_cut || !hiding.is_empty()) {
        lines.push("none seen".into());
    }
    if is_cut {
        lines.push(format!("[only the first {} locals were compared]", now.locals.len()));
    } else if !hiding.is_empty() {
        lines.push(format!(
            "[not compared beyond their summaries: {}]",
            shorten(&hiding.join(", "), VALUE_CHARS)
        ));
    }
    if lines.is_empty() { "none".into() } else { lines.join("\n") }
}

fn may_hide_something(local: &Variable) -> bool {
    local.has_children || local.value.contains('…') || local.value.contains("...")
}

/// Long values are shown from shortly before they differ.
fn contrast(old: &str, new: &str) -> String {
    let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let is_long = old.chars().count().max(new.chars().count()) > VALUE_CHARS;
    let skipped = if is_long { shared.saturating_sub(LEAD_CHARS) } else { 0 };
    let part = |value: &str| {
        let lead = (skipped > 0).then_some('…');
        shorten(
            &lead.into_iter().chain(value.chars().skip(skipped)).collect::<String>(),
            VALUE_CHARS,
        )
    };
    format!("{} → {}", part(old), part(new))
}
