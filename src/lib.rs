//! boop gives an AI agent its context: the right passages of the user's documents, the graph of
//! their system and what agents have learned before, packed within a token budget.
//!
//! Most people run the `boop` binary. To embed it, open a [`Boop`] and call its tools:
//!
//! ```no_run
//! use boop::{Boop, contracts::McpHost};
//!
//! let boop = Boop::open("boop.json".as_ref())?;
//! let answer = boop.call("get_context", serde_json::json!({"query": "how do we fail over?"}))?;
//! println!("{answer}");
//! # anyhow::Ok(())
//! ```

pub mod contracts;

mod cli;
mod code;
mod config;
mod corpus;
mod document;
mod git;
mod graph;
mod history;
mod memory;
mod navigation;
mod retrieval;
mod router;
mod site;
mod support;
mod tools;
mod transport;
mod workspace;

#[doc(hidden)]
pub use cli::run_command_line;
pub use tools::Boop;

/// Settings for a property test that tries the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
