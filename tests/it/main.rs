//! Tests of the real binary. They share one executable, because each one costs a link.

mod adapters;
mod build;
mod clients;
mod cluster_faults;
mod command_line;
mod config;
mod documents;
mod formats;
mod graph;
mod graph_model;
mod http;
mod index;
mod init;
mod memory;
mod public_api;
mod ranking;
mod retrievers;
mod router;
mod support;
