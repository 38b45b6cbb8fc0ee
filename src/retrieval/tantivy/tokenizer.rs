//! boop has analysed a text before tantivy sees it, so tantivy has only to split it.

use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};

use crate::retrieval::key::Key;

pub const TERMS_TOKENIZER: &str = "terms";
pub const KEYS_TOKENIZER: &str = "keys";

pub fn tokenizers() -> TokenizerManager {
    let manager = TokenizerManager::default();
    for (name, terminator) in [(TERMS_TOKENIZER, b' '), (KEYS_TOKENIZER, Key::TERMINATOR)] {
        manager.register(name, Terminated { terminator, token: Token::default() });
    }
    manager
}

/// For a text in which one ASCII character follows each token.
#[derive(Clone)]
struct Terminated {
    terminator: u8,
    token: Token,
}

struct Tokens<'a> {
    tokenizer: &'a mut Terminated,
    rest: &'a str,
}

impl Tokenizer for Terminated {
    type TokenStream<'a> = Tokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Tokens<'a> {
        self.token.reset();
        Tokens { tokenizer: self, rest: text }
    }
}

impl TokenStream for Tokens<'_> {
    fn advance(&mut self) -> bool {
        let Terminated { terminator, token } = self.tokenizer;
        let Some(end) = self.rest.bytes().position(|byte| byte == *terminator) else { return false };
        self.rest[..end].clone_into(&mut token.text);
        token.position = token.position.wrapping_add(1);
        self.rest = &self.rest[end + 1..];
        true
    }

    fn token(&self) -> &Token {
        &self.tokenizer.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.tokenizer.token
    }
}
