//! Syntax colours. No other module knows syntect.
//!
//! A grammar reads under a megabyte a second, so as little as possible reaches it: a text seen by an
//! earlier build comes from the cache, and a line seen before in the same parser state from memory.
//! So a file's next version costs about as much as its patch.

use std::collections::HashMap;
use std::sync::LazyLock;

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::store::Store;
use crate::patch::lines::words;
use crate::tree::Hasher;

/// The class of a byte that has no colour. Any other is a letter; `code.css` lists them.
pub const PLAIN: u8 = 0;
pub const KEYWORD: u8 = b'k';
pub const FUNCTION: u8 = b'f';
pub const TYPE: u8 = b't';

/// Larger texts are data, and longer lines are minified; both stay plain.
const TEXT_BYTES: usize = 512 << 10;
const LINE_BYTES: usize = 2000;

/// Scopes that colour all that is within them.
const OUTER: [(&str, u8); 4] = [
    ("comment", b'c'),
    ("meta.mapping.key.json", b'p'),
    ("meta.structure.dictionary.key", b'p'),
    ("markup.heading", b'h'),
];
/// Otherwise the innermost scope that is listed here decides, by its first match.
const INNER: [(&str, u8); 25] = [
    ("keyword.operator.word", KEYWORD),
    ("keyword.operator", PLAIN),
    ("keyword", KEYWORD),
    ("storage", KEYWORD),
    ("variable.language", KEYWORD),
    ("string", b's'),
    ("markup.raw", b's'),
    ("markup.inserted", b's'),
    ("markup.deleted", KEYWORD),
    ("constant", b'n'),
    ("entity.name.constant", b'n'),
    ("markup.underline.link", b'n'),
    ("meta.diff", b'n'),
    ("entity.name.function", FUNCTION),
    ("support.function", FUNCTION),
    ("support.macro", FUNCTION),
    ("variable.function", FUNCTION),
    ("entity.name.tag", b'p'),
    ("entity.other.attribute-name", FUNCTION),
    ("entity", TYPE),
    ("support.type", TYPE),
    ("support.class", TYPE),
    ("meta.annotation", b'a'),
    ("variable.annotation", b'a'),
    ("meta.interpolation", PLAIN),
];

/// Loaded on the first text that the cache lacks.
static GRAMMARS: LazyLock<Grammars> = LazyLock::new(|| {
    let scopes = |rules: &[(&str, u8)]| {
        let rule = |&(name, class): &(&str, u8)| (Scope::new(name).expect("valid scope"), class);
        rules.iter().map(rule).collect()
    };
    Grammars {
        syntaxes: two_face::syntax::extra_newlines(),
        outer: scopes(&OUTER),
        inner: scopes(&INNER),
    }
});

struct Grammars {
    syntaxes: SyntaxSet,
    outer: Vec<(Scope, u8)>,
    inner: Vec<(Scope, u8)>,
}

impl Grammars {
    fn class(&self, scopes: &[Scope]) -> u8 {
        let find = |rules: &[(Scope, u8)], scope: &Scope| {
            let rule = rules.iter().find(|(rule, _)| rule.is_prefix_of(*scope));
            rule.map(|(_, class)| *class)
        };
        (scopes.iter().find_map(|scope| find(&self.outer, scope)))
            .or_else(|| (scopes.iter().rev()).find_map(|scope| find(&self.inner, scope)))
            .unwrap_or(PLAIN)
    }
}

/// Colours texts that have many lines in common, such as the versions of one file.
pub struct Painter<'a> {
    store: &'a Store,
    states: Vec<State>,
    by_scopes: HashMap<Vec<Scope>, Vec<usize>>,
}

/// Where the parser is between two lines.
struct State {
    parser: ParseState,
    scopes: ScopeStack,
    /// For each line read from here, its classes and the state after it.
    lines: HashMap<String, (Vec<u8>, usize)>,
}

impl<'a> Painter<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self {
            store,
            states: Vec::new(),
            by_scopes: HashMap::new(),
        }
    }

    /// A class for each byte of `text`. `language` is a fence's word or a file's name.
    pub fn paint(&mut self, language: &str, text: &str) -> Vec<u8> {
        if matches!(language, "" | "text") || text.is_empty() || text.len() > TEXT_BYTES {
            return vec![PLAIN; text.len()];
        }
        let mut key = Hasher::default();
        key.field(language);
        key.field(text);
        self.store.colours(key.finish(), || {
            let mut classes = self.parse(language, text);
            classes.resize(text.len(), PLAIN);
            classes
        })
    }

    /// Stops early where there is no grammar, or it fails.
    fn parse(&mut self, language: &str, text: &str) -> Vec<u8> {
        let mut classes = Vec::with_capacity(text.len());
        let ending = match language.rsplit('.').next().unwrap_or(language) {
            "jsonl" | "jsonc" => "json",
            "shell" => "sh",
            other => other,
        };
        let find = |word| GRAMMARS.syntaxes.find_syntax_by_token(word);
        let Some(syntax) = find(language).or_else(|| find(ending)) else {
            return classes;
        };
        let mut at = self.state(ParseState::new(syntax), ScopeStack::new());
        for line in text.split_inclusive('\n') {
            if !self.states[at].lines.contains_key(line) {
                let Some(step) = self.read(at, line) else {
                    break;
                };
                self.states[at].lines.insert(line.to_owned(), step);
            }
            let (known, next) = &self.states[at].lines[line];
            classes.extend(known);
            at = *next;
        }
        if syntax.name == "Rust" {
            colour_types(text, &mut classes);
        }
        classes
    }

    fn read(&mut self, at: usize, line: &str) -> Option<(Vec<u8>, usize)> {
        if line.len() > LINE_BYTES {
            return Some((vec![PLAIN; line.len()], at));
        }
        let State { parser, scopes, .. } = &self.states[at];
        let (mut parser, mut scopes) = (parser.clone(), scopes.clone());
        let mut classes = Vec::with_capacity(line.len());
        for (offset, operation) in parser.parse_line(line, &GRAMMARS.syntaxes).ok()? {
            if offset > classes.len() {
                classes.resize(offset, GRAMMARS.class(scopes.as_slice()));
            }
            scopes.apply(&operation).ok()?;
        }
        classes.resize(line.len(), GRAMMARS.class(scopes.as_slice()));
        Some((classes, self.state(parser, scopes)))
    }

    /// The index of this state, which is added if it is new.
    fn state(&mut self, parser: ParseState, scopes: ScopeStack) -> usize {
        // Forgetting a state is harmless, and keeps this search short whatever the grammar does.
        const COMPARED: usize = 32;
        let alike = self.by_scopes.entry(scopes.scopes.clone()).or_default();
        let is_same = |&&at: &&usize| {
            let state = &self.states[at];
            state.parser == parser && state.scopes == scopes
        };
        if let Some(at) = alike.iter().rev().take(COMPARED).find(is_same) {
            return *at;
        }
        alike.push(self.states.len());
        self.states.push(State {
            parser,
            scopes,
            lines: HashMap::new(),
        });
        self.states.len() - 1
    }
}

/// Rust's grammar knows only the standard library's types, but the others are named like them.
fn colour_types(text: &str, mut classes: &mut [u8]) {
    for word in words(text.as_bytes()) {
        let Some(own) = classes.split_off_mut(..word.len()) else {
            return;
        };
        if word[0].is_ascii_uppercase() && own.iter().all(|class| *class == PLAIN) {
            own.fill(TYPE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remembered_lines_never_change_the_colours() {
        let pieces = [
            "fn main() {\n",
            "}\n",
            "/* open\n",
            "close */\n",
            "let s = r#\"\n",
            "let t = r##\"\n",
            "\"#;\n",
            "\"##;\n",
            "let é = \"ż\";\n",
            "\n",
        ];
        let mut random = fastrand::Rng::with_seed(6);
        let store = Store::default();
        let mut used = Painter::new(&store);
        for _ in 0..60 {
            let text: String = (0..12).flat_map(|_| random.choice(pieces)).collect();
            let syntax = GRAMMARS.syntaxes.find_syntax_by_token("rs").unwrap();
            let (mut parser, mut scopes) = (ParseState::new(syntax), ScopeStack::new());
            let mut expected = Vec::new();
            for line in text.split_inclusive('\n') {
                let operations = parser.parse_line(line, &GRAMMARS.syntaxes).unwrap();
                for at in 0..=line.len() {
                    for (_, operation) in operations.iter().filter(|(offset, _)| *offset == at) {
                        scopes.apply(operation).unwrap();
                    }
                    expected.extend((at < line.len()).then(|| GRAMMARS.class(scopes.as_slice())));
                }
            }
            assert_eq!(used.paint("main.rs", &text), expected, "{text}");
        }
    }
}
