//! Makes a double click on a form's button one write.

use axum::body::Bytes;
use parking_lot::Mutex;

use super::frame::Reply;
use crate::contracts::CallError;

/// The last form that was accepted, with its page and its reply. Each form has a field that no other has.
#[derive(Default)]
pub struct LastWrite(Mutex<Option<(String, Bytes, Reply)>>);

impl LastWrite {
    /// Runs `write`, unless this very form has just been accepted. Writes run one at a time.
    pub fn once(
        &self,
        page: &str,
        form: &Bytes,
        write: impl FnOnce() -> Result<Reply, CallError>,
    ) -> Result<Reply, CallError> {
        let mut last = self.0.lock();
        if let Some((.., reply)) =
            last.as_ref().filter(|(known_page, known_form, _)| known_page == page && known_form == form)
        {
            return Ok(reply.clone());
        }
        let reply = write()?;
        *last = Some((page.to_owned(), form.clone(), reply.clone()));
        Ok(reply)
    }
}
