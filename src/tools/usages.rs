use std::time::Duration;

use super::tool::Tool;
use crate::{
    navigation::{self, UsagesRequest},
    workspace::Searched,
};

/// The time that a call gets to look, however long it has waited for the index.
const LEAST_TIME: Duration = Duration::from_secs(3);

pub fn tools() -> Vec<Tool> {
    let description = "Where a symbol is defined and used: callers, subclasses, imports, tests. As complete as grep -w, \
        but leaves out namesakes and names each line's function. Also finds any exact text.";
    vec![Tool::new("usages", description, |call, request: UsagesRequest| {
        let searcher = call.view.searcher(Searched::Documents)?;
        navigation::usages(&searcher, &request, call.view.deadline.at_least(LEAST_TIME))
    })]
}
