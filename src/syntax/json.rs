//! Builds a tree from the tokens of jsonc-parser. It takes strict JSON, plus comments and trailing commas.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::builder::Builder;
use super::tree::{Format, Kind, Style, Tree};
use crate::error::{Error, ErrorKind};
use crate::text::{BOM, Span, line_end};

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

fn opening(text: &str) -> &str {
    text.trim_start_matches(BOM).trim_start()
}

pub(super) fn opens_like_json(text: &str) -> bool {
    ["{", "[", "//", "/*"].iter().any(|opener| opening(text).starts_with(opener))
}

pub(super) fn quotes_first_key(text: &str) -> bool {
    opening(text)
        .trim_start_matches(|c: char| c == '{' || c == '[' || c.is_whitespace())
        .starts_with(['"', '/'])
}

pub(super) fn parse(text: &str) -> Result<Tree, Error> {
    let body = text.strip_prefix(BOM).unwrap_or(text);
    let mut reader = JsonReader {
        text,
        bom_len: text.len() - body.len(),
        line_end: 0,
        scanner: Scanner::new(body, &STRICT),
        builder: Builder::new(text, Format::Json),
    };
    if let Some(token) = reader.next()? {
        reader.value(Some(token))?;
        if reader.next()?.is_some() {
            return Err(reader.expected("the end of the file"));
        }
    }
    Ok(reader.builder.finish())
}

struct JsonReader<'s> {
    text: &'s str,
    /// The length of the BOM, which the scanner does not take.
    bom_len: usize,
    /// Where the line of the last string ends.
    line_end: usize,
    scanner: Scanner<'s>,
    builder: Builder<'s>,
}

impl<'s> JsonReader<'s> {
    /// The next token that is not a comment.
    // Inlined, because returning a token through memory costs as much as scanning it.
    #[inline(always)]
    fn next(&mut self) -> Result<Option<Token<'s>>, Error> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => return Ok(token),
                Err(error) => return Err(self.invalid(&error.kind().to_string(), error.range().start)),
            }
        }
    }

    fn span(&self) -> Span {
        Span::new(self.scanner.token_start() + self.bom_len, self.scanner.token_end() + self.bom_len)
    }

    #[cold]
    fn invalid(&self, cause: &str, offset: usize) -> Error {
        let offset = (offset + self.bom_len).min(self.text.trim_end().len());
        Error::new(ErrorKind::Syntax, format!("not valid JSON: {cause}")).at(self.text, offset)
    }

    fn expected(&self, what: &str) -> Error {
        self.invalid(&format!("expected {what}"), self.scanner.token_start())
    }

    fn value(&mut self, token: Option<Token<'s>>) -> Result<(), Error> {
        let span = self.span();
        let kind = match token {
            Some(Token::OpenBrace) => return self.collection(Kind::Map),
            Some(Token::OpenBracket) => return self.collection(Kind::List),
            Some(Token::String(value)) => {
                // The scanner lets a string run over lines, where it would swallow what follows.
                if self.line_end <= span.start {
                    self.line_end = line_end(self.text, span.start);
                }
                if self.line_end < span.end {
                    return Err(self.expected("a closing quote on this line"));
                }
                self.builder.scalar(Kind::String, Style::Quoted, span.start, span, &value);
                return Ok(());
            }
            Some(Token::Number(_)) => Kind::Number,
            Some(Token::Boolean(_)) => Kind::Bool,
            Some(Token::Null) => Kind::Null,
            _ => return Err(self.expected("a value")),
        };
        self.builder.scalar(kind, Style::Plain, span.start, span, span.of(self.text));
        Ok(())
    }

    fn collection(&mut self, kind: Kind) -> Result<(), Error> {
        let start = self.span().start;
        self.builder.open(kind, Style::Flow, start, start)?;
        let closes = |token: &Option<Token<'_>>| {
            matches!(
                (kind, token),
                (Kind::Map, Some(Token::CloseBrace)) | (Kind::List, Some(Token::CloseBracket))
            )
        };
        let mut token = self.next()?;
        while !closes(&token) {
            if kind == Kind::Map {
                if !matches!(token, Some(Token::String(_))) {
                    return Err(self.expected("a quoted key or `}`"));
                }
                self.value(token)?;
                if !matches!(self.next()?, Some(Token::Colon)) {
                    return Err(self.expected("`:` after the key"));
                }
                token = self.next()?;
            }
            self.value(token)?;
            token = self.next()?;
            if matches!(token, Some(Token::Comma)) {
                token = self.next()?;
            } else if !closes(&token) {
                return Err(self.expected(if kind == Kind::Map { "`,` or `}`" } else { "`,` or `]`" }));
            }
        }
        self.builder.close(Some(self.span().end));
        Ok(())
    }
}
