//! Makes boards off the async threads, a bounded number at a time.

use std::sync::Arc;

use sweepers_game::{Deal, Order};
use tokio::sync::Semaphore;
use tonic::Status;

use crate::errors;
use crate::limits::SMALL_BOARD;

/// Small boards have their own lane, so they never wait for a large one.
pub(super) struct Dealer {
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

impl Dealer {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { small: Arc::new(Semaphore::new(cores)), large: Arc::new(Semaphore::new(cores.div_ceil(2))) }
    }

    pub async fn deal(&self, order: Order) -> Result<Deal, Status> {
        let lane = if order.size().area() <= SMALL_BOARD { &self.small } else { &self.large };
        let turn = lane.clone().acquire_owned().await;
        let dealt = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            order.fill(rand::random())
        });
        dealt
            .await
            .map_err(|_| errors::unavailable("the board could not be dealt"))?
            .map_err(errors::unavailable)
    }
}
