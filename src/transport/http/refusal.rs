//! JSON responses, including errors.

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::json;

use crate::contracts::CallError;

/// An error response, in the form that every route uses: a status, and `{"error": message}`.
pub struct Refusal(pub StatusCode, pub String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = reply(self.0, json!({"error": self.1}).to_string());
        if self.0 == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<CallError> for Refusal {
    fn from(error: CallError) -> Self {
        let status = match error {
            CallError::UnknownTool(_) => StatusCode::NOT_FOUND,
            CallError::Invalid(_) => StatusCode::BAD_REQUEST,
            CallError::ReadOnly(_) => StatusCode::FORBIDDEN,
            CallError::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self(status, error.to_string())
    }
}

pub fn reply(status: StatusCode, json: String) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], json).into_response()
}
