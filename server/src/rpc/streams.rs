//! The calls that answer with a long stream.
//!
//! tonic would encode a message again for each stream, into a buffer that stays as large as the
//! largest. These send [`Encoded`] messages, which many streams can share.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use hyper::body::Frame;
use hyper::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use sweepers_api::pb::{GetReplayRequest, WatchRequest, WatchWorldRequest};
use tonic::body::Body;
use tonic::codec::{BufferSettings, CompressionEncoding};
use tonic::metadata::{GRPC_CONTENT_TYPE, MetadataMap, MetadataValue};
use tonic::{Code, Request, Status, Streaming};
use tonic_prost::ProstDecoder;

use super::Service;
use crate::encoded::Encoded;
use crate::errors;

/// A streamed reply.
pub(super) struct Streamed(pub BoxStream<'static, Result<Encoded, Status>>);

impl Service {
    pub async fn watch(self: Arc<Self>, request: hyper::Request<Body>) -> hyper::Response<Body> {
        let started = Instant::now();
        let result = async {
            self.in_room(self.read::<WatchRequest>(request).await?)
                .await
        }
        .await;
        respond(self.finish("watch", started, result))
    }

    pub async fn watch_world(
        self: Arc<Self>,
        request: hyper::Request<Body>,
    ) -> hyper::Response<Body> {
        let started = Instant::now();
        let result = async {
            self.in_world(self.read::<WatchWorldRequest>(request).await?)
                .await
        }
        .await;
        respond(self.finish("watch_world", started, result))
    }

    pub async fn get_replay(
        self: Arc<Self>,
        request: hyper::Request<Body>,
    ) -> hyper::Response<Body> {
        let started = Instant::now();
        let result = async {
            self.anywhere(self.read::<GetReplayRequest>(request).await?)
                .await
        }
        .await;
        respond(self.finish("get_replay", started, result))
    }

    async fn read<R: prost::Message + Default + 'static>(
        &self,
        request: hyper::Request<Body>,
    ) -> Result<Request<R>, Status> {
        let (head, body) = request.into_parts();
        let encoding = match head.headers.get("grpc-encoding").map(HeaderValue::as_bytes) {
            None | Some(b"identity") => None,
            Some(b"gzip") => Some(CompressionEncoding::Gzip),
            Some(_) => {
                let mut refusal =
                    Status::unimplemented("the only compression that this server reads is gzip");
                refusal.metadata_mut().insert(
                    "grpc-accept-encoding",
                    MetadataValue::from_static("gzip,identity"),
                );
                return Err(refusal);
            }
        };
        // The buffer lasts only for this one small message. Unpacking divides by its size.
        let decoder = ProstDecoder::new(BufferSettings::new(1, 0));
        let max_bytes = self.limits.config.max_request_bytes;
        let mut messages = Streaming::new_request(decoder, body, encoding, Some(max_bytes));
        let message = match messages.message().await {
            Err(error) if matches!(error.code(), Code::OutOfRange | Code::ResourceExhausted) => {
                return Err(errors::too_large(max_bytes));
            }
            read => read?.ok_or_else(|| errors::invalid("the request has no message"))?,
        };
        messages.trailers().await?;
        Ok(Request::from_parts(
            MetadataMap::from_headers(head.headers),
            head.extensions,
            message,
        ))
    }
}

fn respond(result: Result<Streamed, Status>) -> hyper::Response<Body> {
    result.map_or_else(Status::into_http, |stream| {
        let mut response = hyper::Response::new(Body::new(Frames(Some(stream))));
        response
            .headers_mut()
            .insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
        response
    })
}

/// The messages, and then the status that ended them.
struct Frames(Option<Streamed>);

impl hyper::body::Body for Frames {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        task: &mut task::Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Some(Streamed(messages)) = &mut self.0 else {
            return Poll::Ready(None);
        };
        let end = match ready!(messages.as_mut().poll_next(task)) {
            Some(Ok(message)) => return Poll::Ready(Some(Ok(Frame::data(message.into())))),
            Some(Err(status)) => status,
            None => Status::ok(""),
        };
        self.0 = None;
        let mut trailers = HeaderMap::new();
        Poll::Ready(Some(
            end.add_header(&mut trailers)
                .map(|()| Frame::trailers(trailers)),
        ))
    }
}
