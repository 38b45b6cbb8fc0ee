//! As much of WebDriver as it takes to click through a site in Chromium.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use reqwest::Method;
use serde_json::{Value, json};

use crate::{site::request, support::*};

pub const ENTER: &str = "\u{e007}";

pub struct Browser {
    session: String,
    _driver: Running,
}

impl Browser {
    pub fn start() -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = Running(driver.expect("install chromium-driver"));
        let mut lines = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port =
            lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()));
        let mut browser = Self { session: format!("http://127.0.0.1:{}/session", port.unwrap()), _driver: driver };
        // Chromium's sandbox does not run as root, and containers have little shared memory.
        let flags =
            ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--no-proxy-server", "--window-size=1280,900"];
        let options = json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"}});
        let started = browser.send("", json!({"capabilities": {"alwaysMatch": options}}));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    fn send(&self, command: &str, body: Value) -> Value {
        let reply = request(Method::POST, &format!("{}{command}", self.session), &[], body.to_string());
        assert_eq!(reply.status, 200, "{command} {body}: {}", reply.text);
        reply.text.parse::<Value>().unwrap()["value"].take()
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.send("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    pub fn open(&self, url: &str) {
        self.send("/url", json!({"url": url}));
    }

    pub fn set_width(&self, width: u32) {
        let metrics = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.send("/goog/cdp/execute", json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": metrics}));
    }

    pub fn back(&self) {
        self.send("/back", json!({}));
    }

    pub fn text_of(&self, selector: &str) -> String {
        let texts =
            format!("[...document.querySelectorAll({})].map(found => found.innerText).join('\\n')", json!(selector));
        self.evaluate(&texts).as_str().unwrap().to_owned()
    }

    /// Scrolls to the first visible element that matches and has `text`, and returns its path.
    #[track_caller]
    fn find(&self, selector: &str, text: &str) -> String {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let found = self.evaluate(&format!(
            "{all}.find(found => found.getClientRects().length && found.textContent.includes({}))",
            json!(text)
        ));
        // chromedriver would scroll only as far as the window's edge, where a sticky bar may cover the element.
        self.send(
            "/execute/sync",
            json!({"script": "arguments[0]?.scrollIntoView({block: 'center'})", "args": [found]}),
        );
        let id = found.as_object().and_then(|reference| reference.values().next()?.as_str());
        format!("/element/{}", id.unwrap_or_else(|| panic!("no {selector} with {text:?} in: {}", self.text_of("body"))))
    }

    /// Clicks what leads to another page, and waits for that.
    #[track_caller]
    pub fn follow(&self, selector: &str, text: &str) {
        let element = self.find(selector, text);
        self.leaving(|| self.send(&format!("{element}/click"), json!({})));
    }

    /// Clicks what stays on the page.
    #[track_caller]
    pub fn click(&self, selector: &str, text: &str) {
        self.send(&format!("{}/click", self.find(selector, text)), json!({}));
    }

    /// Picks an option of a drop-down list by typing its label.
    #[track_caller]
    pub fn choose(&self, selector: &str, label: &str) {
        self.send(&format!("{}/value", self.find(selector, label)), json!({"text": label}));
    }

    /// Presses a form's button so that its request is sent twice, as a double click does when the first is under way.
    #[track_caller]
    pub fn double_click(&self, text: &str) {
        let button =
            format!("[...document.querySelectorAll('button')].find(button => button.textContent == {})", json!(text));
        let form = "(button => [button.hasAttribute('formaction') ? button.formAction : button.form.action, [...new FormData(button.form)]])";
        let (url, fields): (String, Vec<[String; 2]>) =
            serde_json::from_value(self.evaluate(&format!("{form}({button})"))).unwrap();
        assert_eq!(request(Method::POST, &url, &[], serde_urlencoded::to_string(fields).unwrap()).status, 303);
        self.follow("button", text);
    }

    pub fn count(&self, selector: &str) -> u64 {
        self.evaluate(&format!("document.querySelectorAll({}).length", json!(selector))).as_u64().unwrap()
    }

    pub fn value_of(&self, selector: &str) -> Value {
        self.evaluate(&format!("document.querySelector({}).value", json!(selector)))
    }

    /// Whether the top of the first element that matches is in the window.
    pub fn shows(&self, selector: &str) -> bool {
        let top = format!("document.querySelector({}).getClientRects()[0].top", json!(selector));
        self.evaluate(&format!("{top} >= 0 && {top} < innerHeight")) == true
    }

    /// Replaces a field's text. With [`ENTER`] at the end, it waits for the next page.
    #[track_caller]
    pub fn fill(&self, selector: &str, keys: &str) {
        let element = self.find(selector, "");
        self.send(&format!("{element}/clear"), json!({}));
        let press = || self.send(&format!("{element}/value"), json!({"text": keys}));
        if keys.ends_with(ENTER) { self.leaving(press) } else { drop(press()) }
    }

    fn leaving(&self, action: impl FnOnce() -> Value) {
        self.evaluate("window.isOld = true");
        action();
        eventually(|| self.evaluate("!window.isOld && document.readyState == 'complete'") == true);
    }

    /// Nothing has reached the console, and every request since the last check went to `address` or below.
    pub fn assert_kept_to(&self, address: &str) {
        assert_eq!(self.send("/se/log", json!({"type": "browser"})), json!([]));
        let log = self.send("/se/log", json!({"type": "performance"}));
        let events =
            log.as_array().unwrap().iter().map(|entry| entry["message"].as_str().unwrap().parse::<Value>().unwrap());
        let requests: Vec<_> = events
            .filter(|event| event["message"]["method"] == "Network.requestWillBeSent")
            .map(|mut event| event["message"]["params"]["request"].take())
            .filter(|request| request["url"].as_str().unwrap().starts_with("http"))
            .collect();
        assert!(!requests.is_empty());
        for request in requests {
            assert!(request["url"].as_str().unwrap().starts_with(address), "{request}");
            assert_eq!(request["headers"]["Referer"].as_str().unwrap_or_default(), "");
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        request(Method::DELETE, &self.session, &[], String::new());
    }
}
