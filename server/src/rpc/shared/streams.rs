//! Reads the request and writes the response of a streaming call without tonic's generated server.
//!
//! tonic would encode a message again for each stream, into a buffer that stays as large as the
//! largest message. `Watch`, `WatchWorld` and `GetReplay` instead send [`Encoded`] messages, whose
//! bytes many streams can share.

use std::pin::Pin;
use std::task::{self, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use hyper::body::Frame;
use hyper::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use tonic::body::Body;
use tonic::codec::{BufferSettings, CompressionEncoding};
use tonic::metadata::{GRPC_CONTENT_TYPE, MetadataMap, MetadataValue};
use tonic::{Code, Request, Status, Streaming};
use tonic_prost::ProstDecoder;

use crate::errors;
use crate::rpc::Service;
use crate::wire::encoded::Encoded;

/// The reply to a streaming call, as messages that are ready to send.
pub(crate) struct EncodedStream(pub BoxStream<'static, Result<Encoded, Status>>);

impl Service {
    /// Serves a streaming call: decodes its request, passes that to `dispatch`, and records the
    /// outcome in the metrics under the name `method`.
    pub async fn serve_stream<R, Fut>(
        &self,
        method: &'static str,
        request: hyper::Request<Body>,
        dispatch: impl FnOnce(Request<R>) -> Fut,
    ) -> hyper::Response<Body>
    where
        R: prost::Message + Default + 'static,
        Fut: Future<Output = Result<EncodedStream, Status>>,
    {
        let started = Instant::now();
        let result = match self.decode_request(request).await {
            Ok(request) => dispatch(request).await,
            Err(refusal) => Err(refusal),
        };
        self.record_call(method, started, &result);
        match result {
            Ok(stream) => streaming_response(stream),
            Err(refusal) => refusal.into_http(),
        }
    }

    /// Reads the one message of a request, which may be compressed with gzip.
    async fn decode_request<R: prost::Message + Default + 'static>(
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
        // The buffer is only for this one small message, so it starts as small as it can. Its size
        // cannot be zero, because decompression divides by it.
        let decoder = ProstDecoder::new(BufferSettings::new(1, 0));
        let max_bytes = self.limits.config.max_request_bytes;
        let mut messages = Streaming::new_request(decoder, body, encoding, Some(max_bytes));
        let message = match messages.message().await {
            Err(error) if matches!(error.code(), Code::OutOfRange | Code::ResourceExhausted) => {
                return Err(errors::too_large(max_bytes));
            }
            Err(error) => return Err(error),
            Ok(None) => return Err(errors::invalid("the request has no message")),
            Ok(Some(message)) => message,
        };
        messages.trailers().await?;
        Ok(Request::from_parts(
            MetadataMap::from_headers(head.headers),
            head.extensions,
            message,
        ))
    }
}

fn streaming_response(stream: EncodedStream) -> hyper::Response<Body> {
    let mut response = hyper::Response::new(Body::new(StreamBody(Some(stream))));
    response
        .headers_mut()
        .insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
    response
}

/// An HTTP body that sends a stream's messages, and then its final status as trailers. It holds
/// `None` once the trailers are sent.
struct StreamBody(Option<EncodedStream>);

impl hyper::body::Body for StreamBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        task: &mut task::Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Some(EncodedStream(messages)) = &mut self.0 else {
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
