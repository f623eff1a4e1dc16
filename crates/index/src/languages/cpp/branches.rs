//! `#if` groups. A reading takes one branch of each, and together the readings take them all.

use std::collections::HashMap;
use std::ops::Range;

use super::lexer::{self, Kind, Token};

pub struct Branches<'t, 'a> {
    tokens: &'t [Token<'a>],
    /// In source order, so that those nested in a branch follow it.
    branches: Vec<Branch>,
    /// The bytes of the branches that the latest reading was the first to take.
    pub latest: Vec<Range<usize>>,
}

struct Branch {
    /// From its own directive up to the next one of its group.
    tokens: Range<usize>,
    parent: Option<usize>,
    next_in_group: Option<usize>,
    is_first_in_group: bool,
    /// Under `#if 0`.
    is_dead: bool,
    is_unread: bool,
    /// Opening braces less closing ones, outside nested groups.
    balance: i32,
}

impl<'t, 'a> Branches<'t, 'a> {
    pub fn new(tokens: &'t [Token<'a>]) -> Self {
        let mut branches: Vec<Branch> = Vec::new();
        let mut open: Option<usize> = None;
        for (at, token) in tokens.iter().enumerate() {
            if token.kind != Kind::Directive {
                if let Some(branch) = open.map(|open| &mut branches[open]) {
                    branch.is_unread = !branch.is_dead;
                    branch.balance += i32::from(token.text == "{") - i32::from(token.text == "}");
                }
                continue;
            }
            let (keyword, _) = token.directive();
            let (starts, follows) = (keyword.starts_with("if"), keyword.starts_with("el"));
            let before = open.filter(|_| follows || keyword == "endif");
            if let Some(before) = before {
                branches[before].tokens.end = at;
                branches[before].next_in_group = follows.then_some(branches.len());
                open = branches[before].parent;
            }
            if starts || follows && before.is_some() {
                let is_dead = condition(token) == ("0".into(), true)
                    || open.is_some_and(|parent| branches[parent].is_dead);
                branches.push(Branch {
                    tokens: at..tokens.len(),
                    parent: open,
                    next_in_group: None,
                    is_first_in_group: starts,
                    is_dead,
                    is_unread: false,
                    balance: 0,
                });
                open = Some(branches.len() - 1);
            }
        }
        Self { tokens, branches, latest: Vec::new() }
    }

    /// Those that some build may see.
    pub fn directives(&self) -> impl Iterator<Item = &'t Token<'a>> {
        let dead: Vec<_> =
            self.branches.iter().filter(|b| b.is_dead).map(|b| b.tokens.clone()).collect();
        self.tokens_outside(dead).filter(|token| token.kind == Kind::Directive)
    }

    /// The bytes of the branches with code that no reading has taken yet.
    pub fn unread(&self) -> impl Iterator<Item = Range<usize>> {
        self.branches.iter().filter(|branch| branch.is_unread).map(|branch| self.bytes(branch))
    }

    pub fn next_reading(&mut self) -> Vec<Token<'a>> {
        let mut is_wanted: Vec<bool> = self.branches.iter().map(|b| b.is_unread).collect();
        for (index, branch) in self.branches.iter().enumerate().rev() {
            branch.parent.into_iter().for_each(|parent| is_wanted[parent] |= is_wanted[index]);
        }
        let mut is_taken = vec![false; self.branches.len()];
        let mut assumed = HashMap::new();
        for (first, branch) in self.branches.iter().enumerate() {
            if branch.is_first_in_group && branch.parent.is_none_or(|parent| is_taken[parent]) {
                let choice = self.choose(first, &is_wanted, &mut assumed);
                choice.into_iter().for_each(|choice| is_taken[choice] = true);
            }
        }
        let with_choice = || self.branches.iter().zip(&is_taken);
        let new = with_choice().filter(|(branch, is_taken)| **is_taken && branch.is_unread);
        self.latest = new.map(|(branch, _)| self.bytes(branch)).collect();
        let skipped = with_choice().filter(|pair| !pair.1).map(|pair| pair.0.tokens.clone());
        let kept = self.tokens_outside(skipped.collect());
        let mut reading = Vec::with_capacity(self.tokens.len());
        reading.extend(kept.filter(|token| token.kind != Kind::Directive));
        for (branch, is_taken) in self.branches.iter_mut().zip(is_taken) {
            branch.is_unread &= !is_taken;
        }
        reading
    }

    /// Groups that open or close a brace must agree with each other on their condition.
    fn choose(
        &self,
        first: usize,
        is_wanted: &[bool],
        assumed: &mut HashMap<String, bool>,
    ) -> Option<usize> {
        let group = std::iter::successors(Some(first), |&index| self.branches[index].next_in_group);
        let live = group.filter(|&index| !self.branches[index].is_dead);
        let best = |choices: &[usize]| {
            choices.iter().find(|&&i| is_wanted[i]).or(choices.first()).copied()
        };
        let mut choices: Vec<usize> = live.collect();
        if choices.iter().all(|&index| self.branches[index].balance == 0) {
            return best(&choices);
        }
        let (subject, is_positive) = condition(&self.tokens[self.branches[first].tokens.start]);
        // A first branch that was read already gives way, so that its opposite gets a turn.
        let has_opposite = || {
            self.branches.iter().enumerate().any(|(index, other)| {
                is_wanted[index]
                    && other.balance != 0
                    && condition(&self.tokens[other.tokens.start])
                        == (subject.clone(), !is_positive)
            })
        };
        let wants_first = best(&choices) == Some(first) && (is_wanted[first] || !has_opposite());
        let takes_first =
            *assumed.entry(subject).or_insert(wants_first == is_positive) == is_positive;
        choices.retain(|&index| (index == first) == takes_first);
        best(&choices)
    }

    /// `ranges` are sorted by their starts.
    fn tokens_outside(
        &self,
        ranges: Vec<Range<usize>>,
    ) -> impl Iterator<Item = &'t Token<'a>> + use<'t, 'a> {
        let (tokens, mut at) = (self.tokens, 0);
        ranges.into_iter().chain(std::iter::once(tokens.len()..tokens.len())).flat_map(
            move |range| {
                let before = &tokens[at..range.start.max(at)];
                at = at.max(range.end);
                before
            },
        )
    }

    fn bytes(&self, branch: &Branch) -> Range<usize> {
        self.tokens[branch.tokens.start].start()..self.tokens[branch.tokens.end - 1].end()
    }
}

/// What a directive tests, and whether it wants that to hold: the same subject for `#ifdef A`,
/// `#ifndef A` and `#if !defined(A)`.
fn condition(directive: &Token) -> (String, bool) {
    let (keyword, rest) = directive.directive();
    let tokens = lexer::tokens(rest);
    let words = tokens.iter().map(|token| token.text);
    let text: String = words.filter(|word| !matches!(*word, "defined" | "(" | ")")).collect();
    match text.strip_prefix('!').filter(|subject| !subject.contains(['&', '|'])) {
        Some(subject) => (subject.into(), false),
        None => (text, !keyword.ends_with("ndef")),
    }
}
