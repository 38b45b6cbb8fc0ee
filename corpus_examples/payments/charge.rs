//! Takes the payment for an order.

use crate::gateway::{Gateway, GatewayError, Receipt};
use crate::order::Order;

/// How often a charge is sent before the customer is asked for another card.
pub const MAX_ATTEMPTS: u32 = 3;

/// Every attempt has the same key, so that the gateway takes the money once.
pub fn charge_order(gateway: &Gateway, order: &Order) -> Result<Receipt, GatewayError> {
    let idempotency_key = format!("order-{}", order.id);
    let mut attempts = 1;
    loop {
        match gateway.charge(order.total, &idempotency_key) {
            Err(GatewayError::TimedOut) if attempts < MAX_ATTEMPTS => attempts += 1,
            outcome => return outcome,
        }
    }
}
