//! `boop view`, and plain HTTP requests to it or to anything else on loopback.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use reqwest::{Client, Method, header::HeaderMap, redirect::Policy};

use crate::support::*;

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

pub fn request(method: Method, url: &str, headers: &[(&str, &str)], body: String) -> Reply {
    let exchange = async {
        let client = Client::builder().redirect(Policy::none()).no_proxy().tls_certs_only([]).build()?;
        let request =
            headers.iter().fold(client.request(method, url), |request, &(name, value)| request.header(name, value));
        let response = request.body(body).send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        reqwest::Result::Ok(Reply { status, headers, text: response.text().await? })
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(exchange).unwrap()
}

pub struct Site {
    _process: Running,
    /// Ends with a slash.
    pub address: String,
}

impl Site {
    pub fn of(project: &Project, flags: &[&str]) -> Self {
        let mut command = project.command(&["view", "--no-open"]);
        let mut process = Running(command.args(flags).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let mut address = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut address).unwrap();
        Self { _process: process, address: address.trim().to_owned() }
    }

    pub fn get(&self, page: &str) -> Reply {
        request(Method::GET, &format!("{}{page}", self.address), &[], String::new())
    }

    /// The HTML of a page that must be there.
    #[track_caller]
    pub fn page(&self, page: &str) -> String {
        let reply = self.get(page);
        assert_eq!(reply.status, 200, "{}", reply.text);
        reply.text
    }

    pub fn post(&self, page: &str, headers: &[(&str, &str)], form: &[(&str, &str)]) -> Reply {
        request(Method::POST, &format!("{}{page}", self.address), headers, serde_urlencoded::to_string(form).unwrap())
    }
}
