#![doc = include_str!("../README.md")]

mod access;
mod classic;
mod epoch;
mod error;
pub mod relay;
mod routes;
mod secrets;
mod server;
mod visit;
mod workspace;

pub use error::Code;
pub use routes::openapi;
pub use server::{RunningServer, Server, StartError};
