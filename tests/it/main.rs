//! Tests of the real binary. They share one executable, because each one costs a link.

mod adapters;
mod architecture;
mod build;
mod clients;
mod cluster_faults;
mod command_line;
mod config;
mod confinement;
mod documents;
mod formats;
mod gaps;
mod graph;
mod graph_model;
mod history;
mod http;
mod index;
mod init;
mod memory;
mod public_api;
mod ranking;
mod retrievers;
mod router;
mod support;
mod waiting;
