//! Reads the deadline that a client sets in `grpc-timeout`, and ends a streamed response when it
//! passes.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use hyper::HeaderMap;
use hyper::body::Frame;
use tokio::time::{Instant, Sleep, sleep_until};
use tonic::Status;
use tonic::body::Body;

use crate::errors;

/// Reads the `grpc-timeout` header. Returns `None` if the client sent none.
pub(super) fn client_timeout(headers: &HeaderMap) -> Result<Option<Duration>, Status> {
    let Some(header) = headers.get("grpc-timeout") else {
        return Ok(None);
    };
    let parsed = header.to_str().ok().and_then(parse_timeout);
    parsed.map(Some).ok_or_else(|| {
        errors::invalid("grpc-timeout is up to 8 digits and one of H, M, S, m, u and n")
    })
}

fn parse_timeout(text: &str) -> Option<Duration> {
    let (digits, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(60 * 60),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(digits.parse().ok()?)
}

/// A response body that ends with `DEADLINE_EXCEEDED` if it is still open at a deadline.
pub(super) struct DeadlineBody {
    /// `None` once the deadline has ended it.
    body: Option<Body>,
    deadline: Instant,
    /// Created only when the body first has to wait, so that unary calls need no timer.
    timer: Option<Pin<Box<Sleep>>>,
}

impl DeadlineBody {
    pub fn new(body: Body, deadline: Instant) -> Self {
        Self {
            body: Some(body),
            deadline,
            timer: None,
        }
    }
}

impl hyper::body::Body for DeadlineBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Self {
            body,
            deadline,
            timer,
        } = self.get_mut();
        let Some(messages) = body else {
            return Poll::Ready(None);
        };
        if Instant::now() < *deadline {
            let polled = Pin::new(messages).poll_frame(context);
            if polled.is_ready() {
                return polled;
            }
            let timer = timer.get_or_insert_with(|| Box::pin(sleep_until(*deadline)));
            if timer.as_mut().poll(context).is_pending() {
                return Poll::Pending;
            }
        }
        *body = None;
        let mut trailers = HeaderMap::new();
        Poll::Ready(Some(
            errors::past_deadline()
                .add_header(&mut trailers)
                .map(|()| Frame::trailers(trailers)),
        ))
    }

    fn is_end_stream(&self) -> bool {
        self.body.as_ref().is_none_or(Body::is_end_stream)
    }
}
