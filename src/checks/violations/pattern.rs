//! Whether a `pattern` compiles. No crate reads both of the flavours that tools are validated in, and each takes
//! what the other refuses, so this looks only for what both refuse.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Copy, PartialEq)]
enum Flavour {
    /// ECMA-262 with its annex for browsers, where a stray `{` or `]` is a letter.
    Ecma,
    Python,
}

/// What came last, and so what a quantifier would repeat.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    Atom,
    Quantifier,
}

struct Scanner<'p> {
    flavour: Flavour,
    rest: Peekable<Chars<'p>>,
    /// The first construct that a plain automaton cannot match.
    irregular: Option<&'static str>,
    has_lookaround: bool,
}

/// Why neither ECMA-262 nor Python takes the pattern.
pub fn error(pattern: &str) -> Option<&'static str> {
    let error = Scanner::new(pattern, Flavour::Ecma).scan().err()?;
    Scanner::new(pattern, Flavour::Python).scan().is_err().then_some(error)
}

/// The scanner of the first flavour that takes the pattern, after it has read all of it.
fn scanned(pattern: &str) -> Option<Scanner<'_>> {
    for flavour in [Flavour::Ecma, Flavour::Python] {
        let mut scanner = Scanner::new(pattern, flavour);
        if scanner.scan().is_ok() {
            return Some(scanner);
        }
    }
    None
}

/// The pattern's first backreference, lookaround or word boundary, in words.
pub fn irregular_part(pattern: &str) -> Option<&'static str> {
    scanned(pattern)?.irregular
}

pub fn has_lookaround(pattern: &str) -> bool {
    scanned(pattern).is_some_and(|scanner| scanner.has_lookaround)
}

impl<'p> Scanner<'p> {
    fn new(pattern: &'p str, flavour: Flavour) -> Self {
        Self { flavour, rest: pattern.chars().peekable(), irregular: None, has_lookaround: false }
    }

    /// Takes the next character if it is one of these.
    fn eats(&mut self, any_of: &str) -> bool {
        self.rest.next_if(|&c| any_of.contains(c)).is_some()
    }

    fn skip_to(&mut self, end: char) -> Result<(), &'static str> {
        self.rest.find(|&c| c == end).map(drop).ok_or("a group is not closed")
    }

    fn scan(&mut self) -> Result<(), &'static str> {
        let (mut depth, mut last) = (0usize, Last::Nothing);
        while let Some(c) = self.rest.next() {
            let is_quantifier = matches!(c, '*' | '+' | '?') || (c == '{' && self.eats_counts()?);
            last = match c {
                _ if is_quantifier && last != Last::Atom => return Err("a quantifier has nothing to repeat"),
                _ if is_quantifier => {
                    self.eats(if self.flavour == Flavour::Python { "?+" } else { "?" });
                    Last::Quantifier
                }
                '\\' => self.escape()?,
                '[' => self.class().map(|()| Last::Atom)?,
                '(' if self.opens_group()? => {
                    depth += 1;
                    Last::Nothing
                }
                ')' => {
                    depth = depth.checked_sub(1).ok_or("a `)` closes no group")?;
                    Last::Atom
                }
                '^' | '$' | '|' => Last::Nothing,
                _ => Last::Atom,
            };
        }
        if depth == 0 { Ok(()) } else { Err("a group is not closed") }
    }

    /// After a `{`: takes the rest of a quantifier such as `{2,5}`. False if the brace opens none.
    fn eats_counts(&mut self) -> Result<bool, &'static str> {
        let mut ahead = self.rest.clone();
        let inside =
            String::from_iter(std::iter::from_fn(|| ahead.next_if(|c| c.is_ascii_digit() || *c == ',')));
        let (least, most) = inside.split_once(',').unwrap_or((&inside, ""));
        let has_start = !least.is_empty() || (self.flavour == Flavour::Python && !inside.is_empty());
        if ahead.next() != Some('}') || !has_start || most.contains(',') {
            return Ok(false);
        }
        self.rest = ahead;
        match least.parse::<u64>().ok().zip(most.parse::<u64>().ok()) {
            Some((least, most)) if least > most => Err("a quantifier's numbers are out of order"),
            _ => Ok(true),
        }
    }

    fn escape(&mut self) -> Result<Last, &'static str> {
        let (irregular, last) = match self.rest.next().ok_or("it ends in a `\\`")? {
            'b' | 'B' => (Some("a word boundary"), Last::Nothing),
            '1'..='9' => (Some("a backreference"), Last::Atom),
            'k' if self.rest.peek() == Some(&'<') => (Some("a backreference"), Last::Atom),
            _ => (None, Last::Atom),
        };
        self.irregular = self.irregular.or(irregular);
        Ok(last)
    }

    /// After a `(`. False for Python's comments, flags and references, which are taken whole.
    fn opens_group(&mut self) -> Result<bool, &'static str> {
        if !self.eats("?") || self.eats(":") {
            return Ok(true);
        }
        let is_python = self.flavour == Flavour::Python;
        let is_angled = self.eats("<");
        if self.eats("=!") {
            self.irregular = self.irregular.or(Some("a lookaround"));
            self.has_lookaround = true;
            return Ok(true);
        }
        if is_angled || (is_python && self.eats("P")) {
            if !is_angled && self.eats("=") {
                self.irregular = self.irregular.or(Some("a backreference"));
                return self.skip_to(')').map(|()| false);
            }
            return self.skip_to('>').map(|()| true);
        }
        match self.rest.next() {
            Some('>') if is_python => Ok(true),
            Some('#') if is_python => self.skip_to(')').map(|()| false),
            Some('(') if is_python => self.skip_to(')').map(|()| true),
            Some(flag) if "aiLmsux-".contains(flag) => {
                while self.eats("aiLmsux-") {}
                match self.rest.next() {
                    Some(':') => Ok(true),
                    Some(')') if is_python => Ok(false),
                    _ => Err("a `(?` opens no known kind of group"),
                }
            }
            _ => Err("a `(?` opens no known kind of group"),
        }
    }

    /// After a `[`. Only a range between two plain letters is judged.
    fn class(&mut self) -> Result<(), &'static str> {
        const OPEN: &str = "a `[` is not closed";
        self.eats("^");
        let mut previous = (self.flavour == Flavour::Python && self.eats("]")).then_some(']');
        loop {
            previous = match (self.rest.next().ok_or(OPEN)?, previous) {
                (']', _) => return Ok(()),
                ('\\', _) => {
                    self.skip_escape_in_class().ok_or(OPEN)?;
                    None
                }
                ('-', Some(from)) => match self.rest.next_if(|c| !"]\\".contains(*c)) {
                    Some(to) if to < from => return Err("a range is out of order"),
                    _ => None,
                },
                (letter, _) => Some(letter),
            };
        }
    }

    /// Also skips a range that the escape opens. `None` at the end of the pattern.
    fn skip_escape_in_class(&mut self) -> Option<()> {
        // The flavours differ on where an escape such as `\x7f` ends, so all that may belong to it is skipped.
        if self.rest.next()?.is_ascii_alphanumeric() {
            while self.rest.next_if(|c| c.is_ascii_alphanumeric() || "{}".contains(*c)).is_some() {}
        }
        if self.eats("-") {
            self.rest.next_if(|c| !"]\\".contains(*c));
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fails_only_if_both_flavours_refuse_it() {
        let taken = [
            r"^\p{L}+$",
            "(?P<n>a)(?P=n)",
            r"(?<n>a)\k<n>",
            "(?i)a",
            "a*+",
            "[^]",
            "[]a]",
            "a{",
            "a{,3}",
            "]",
            r"[\w-.]",
            r"[\x7f-\xff]",
            r"[\u00e0-z]",
            "(?<=a)b",
            "(?>a)",
            "(?#(*)a",
            "[a-z-0]",
            "a{2}?",
            "(?i:a)",
            "[(]",
            r"\(",
        ];
        taken.into_iter().for_each(|pattern| assert_eq!(error(pattern), None, "{pattern}"));
        for pattern in
            ["(a", "a)", "[a", "*.txt", "a**", "^*", "a|+", "a\\", "[z-a]", "a{3,2}", "(?a", "(?=a", "(?"]
        {
            assert!(error(pattern).is_some(), "{pattern}");
        }
    }

    #[test]
    fn only_real_assertions_are_irregular() {
        for pattern in [r"(a)\1", r"\bword", "(?!a)b", "(?<=a)b", "(?P<n>a)(?P=n)"] {
            assert!(irregular_part(pattern).is_some(), "{pattern}");
        }
        for pattern in [r"\\b", r"[\b]", r"\(?=", "[(?=]", "(?:a)(?<n>b)"] {
            assert_eq!(irregular_part(pattern), None, "{pattern}");
        }
    }
}
