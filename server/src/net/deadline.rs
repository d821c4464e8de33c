//! The deadline that a client gives its call in `grpc-timeout`.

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

/// `None` if the client gave none.
pub(super) fn timeout(headers: &HeaderMap) -> Result<Option<Duration>, Status> {
    let Some(header) = headers.get("grpc-timeout") else {
        return Ok(None);
    };
    let parsed = header.to_str().ok().and_then(parse);
    parsed.map(Some).ok_or_else(|| {
        errors::invalid("grpc-timeout is up to 8 digits and one of H, M, S, m, u and n")
    })
}

fn parse(text: &str) -> Option<Duration> {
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

/// A reply whose messages end at a deadline.
pub(super) struct Limited {
    /// `None` once the deadline has ended it.
    body: Option<Body>,
    deadline: Instant,
    /// Set only when the reply has to wait, which a unary one never does.
    alarm: Option<Pin<Box<Sleep>>>,
}

impl Limited {
    pub fn new(body: Body, deadline: Instant) -> Self {
        Self {
            body: Some(body),
            deadline,
            alarm: None,
        }
    }
}

impl hyper::body::Body for Limited {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        task: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Self {
            body,
            deadline,
            alarm,
        } = self.get_mut();
        let Some(messages) = body else {
            return Poll::Ready(None);
        };
        if Instant::now() < *deadline {
            let polled = Pin::new(messages).poll_frame(task);
            let mut is_early = || {
                alarm
                    .get_or_insert_with(|| Box::pin(sleep_until(*deadline)))
                    .as_mut()
                    .poll(task)
                    .is_pending()
            };
            if polled.is_ready() || is_early() {
                return polled;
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
