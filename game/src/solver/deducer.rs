//! What is certain, from one number or two. It works as cells open, so it never starts over.

use super::{Budget, Reason};
use crate::{Cell, Size};

/// A cell's place in a grid with a border, which spares every look at a neighbour its check.
pub(super) type Site = usize;

/// Two numbers can share a neighbour from two cells apart.
const BORDER: usize = 2;

/// A cell's neighbours are the bits of a byte, in this order.
const AROUND: [(isize, isize); 8] = [
    (-1, -1),
    (0, -1),
    (1, -1),
    (-1, 0),
    (1, 0),
    (-1, 1),
    (0, 1),
    (1, 1),
];

/// A byte of neighbours, drawn around (3, 3) of an 8×8 frame, where shifting it moves it.
const FRAMED: [u64; 256] = {
    let (mut frames, mut at) = ([0; 256], 0);
    while at < 256 * 8 {
        let (mask, (dx, dy)) = (at / 8, AROUND[at % 8]);
        frames[mask] |= (mask as u64 >> (at % 8) & 1) << ((3 + dy) * 8 + 3 + dx);
        at += 1;
    }
    frames
};

/// `mask` around a cell that is (`dx`, `dy`) from the frame's centre.
pub(super) fn framed(mask: u8, dx: isize, dy: isize) -> u64 {
    FRAMED[usize::from(mask)].rotate_left((dy * 8 + dx) as u32 % 64)
}

pub(super) fn bits(mut set: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        bit
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Unknown,
    /// Known to be safe, but its number has not been seen.
    Safe,
    Open,
    Mine,
    Border,
}

#[derive(Clone, Copy)]
struct SiteState {
    state: State,
    /// The neighbours that are `Unknown`.
    unknown: u8,
    /// Its number, or 0 until that is seen, less the mines known around it.
    need: i8,
    /// Whether it is in `singles`, and in `pairs`.
    queued: [bool; 2],
}

#[derive(Clone)]
pub(super) struct Deducer {
    pub size: Size,
    stride: usize,
    spots: Vec<SiteState>,
    /// Numbers that have changed since they were last looked at alone, and with another.
    singles: Vec<Site>,
    pairs: Vec<Site>,
    /// Numbers that had unknown neighbours when they were seen. Some may have none left.
    pub clues: Vec<Site>,
    /// Cells found to be safe, for the caller to take.
    pub safe: Vec<(Site, Reason)>,
    pub unknown: u32,
    pub mines_left: i64,
    /// Whether the board goes on beyond its edge, so that neither the mine count nor the outer numbers tell anything.
    pub is_a_part: bool,
    pub budget: Budget,
}

impl Deducer {
    pub fn new(size: Size, mines: u32) -> Self {
        let (width, height) = (size.width as usize, size.height as usize);
        let stride = width + 2 * BORDER;
        let border = SiteState {
            state: State::Border,
            unknown: 0,
            need: 0,
            queued: [false; 2],
        };
        let mut spots = vec![border; stride * (height + 2 * BORDER)];
        let unless = |at_edge: bool, beyond: u8| if at_edge { !beyond } else { !0 };
        for y in 0..height {
            let rows = unless(y == 0, 0b0000_0111) & unless(y + 1 == height, 0b1110_0000);
            for (x, spot) in spots[(y + BORDER) * stride + BORDER..][..width]
                .iter_mut()
                .enumerate()
            {
                spot.state = State::Unknown;
                spot.unknown =
                    rows & unless(x == 0, 0b0010_1001) & unless(x + 1 == width, 0b1001_0100);
            }
        }
        let (singles, pairs, clues, safe) = Default::default();
        Self {
            size,
            stride,
            spots,
            singles,
            pairs,
            clues,
            safe,
            unknown: size.area(),
            mines_left: mines.into(),
            is_a_part: false,
            budget: Budget::default(),
        }
    }

    /// One more than the highest site.
    pub fn site_count(&self) -> usize {
        self.spots.len()
    }

    /// Every cell's site, in reading order.
    pub fn sites(&self) -> impl Iterator<Item = Site> + Clone + use<> {
        let (stride, width) = (self.stride, self.size.width as usize);
        (BORDER..BORDER + self.size.height as usize)
            .flat_map(move |y| y * stride + BORDER..y * stride + BORDER + width)
    }

    pub fn site(&self, cell: Cell) -> Site {
        let (x, y) = self.size.xy(cell);
        (y as usize + BORDER) * self.stride + x as usize + BORDER
    }

    pub fn cell(&self, site: Site) -> Cell {
        Cell(
            (site / self.stride - BORDER) as u32 * self.size.width
                + (site % self.stride - BORDER) as u32,
        )
    }

    fn offset(&self, site: Site, (dx, dy): (isize, isize)) -> Site {
        site.wrapping_add_signed(dy * self.stride as isize + dx)
    }

    /// The eight sites around one, border included.
    pub fn around(&self, site: Site) -> [Site; 8] {
        AROUND.map(|step| self.offset(site, step))
    }

    /// The unknown neighbours, each with where it lies from `site`.
    pub fn unknown_around(
        &self,
        site: Site,
    ) -> impl Iterator<Item = (Site, (isize, isize))> + Clone {
        bits(self.spots[site].unknown.into())
            .map(move |bit| (self.offset(site, AROUND[bit]), AROUND[bit]))
    }

    /// The open neighbours, as a byte.
    pub fn open_around(&self, site: Site) -> u8 {
        (0..).zip(self.around(site)).fold(0, |mask, (bit, near)| {
            mask | u8::from(self.state(near) == State::Open) << bit
        })
    }

    pub fn state(&self, site: Site) -> State {
        self.spots[site].state
    }

    /// How many neighbours are unknown.
    pub fn room(&self, site: Site) -> i8 {
        self.spots[site].unknown.count_ones() as i8
    }

    /// For a number, how many of its unknown neighbours are mines.
    pub fn need(&self, site: Site) -> i8 {
        self.spots[site].need
    }

    /// Whether it is a number with unknown neighbours.
    pub fn is_clue(&self, site: Site) -> bool {
        self.state(site) == State::Open && self.spots[site].unknown != 0
    }

    fn touch(&mut self, site: Site) {
        let spot = &mut self.spots[site];
        if spot.state == State::Open && !std::mem::replace(&mut spot.queued[0], true) {
            self.singles.push(site);
        }
    }

    fn decide(&mut self, site: Site, state: State) {
        let mine = state == State::Mine;
        self.spots[site].state = state;
        self.unknown -= 1;
        self.mines_left -= i64::from(mine);
        for (bit, near) in self.around(site).into_iter().enumerate() {
            // Seen from the neighbour, this cell lies the opposite way.
            self.spots[near].unknown &= !(0x80 >> bit);
            self.spots[near].need -= i8::from(mine);
            self.touch(near);
        }
    }

    pub fn set_mine(&mut self, site: Site) {
        self.decide(site, State::Mine);
    }

    pub fn set_safe(&mut self, site: Site, reason: Reason) {
        self.decide(site, State::Safe);
        self.safe.push((site, reason));
    }

    /// Learns the number of a cell that is unknown or safe.
    pub fn open(&mut self, site: Site, number: u8) {
        if self.state(site) == State::Unknown {
            self.decide(site, State::Safe);
        }
        if self.is_a_part
            && self
                .around(site)
                .iter()
                .any(|&near| self.state(near) == State::Border)
        {
            return;
        }
        self.spots[site].state = State::Open;
        self.spots[site].need += number as i8;
        self.touch(site);
        if self.is_clue(site) {
            self.clues.push(site);
        }
    }

    /// Follows a generator that puts a mine on `site`, or takes one off it. `number` is the
    /// site's own. What was known stays known, rightly or not, so the board needs another pass.
    pub fn move_mine(&mut self, site: Site, onto: bool, number: u8) {
        let (change, was) = (if onto { 1 } else { -1 }, self.state(site));
        for near in self.around(site) {
            // An open neighbour's number has changed, and so have the known mines if this is known.
            let (open, known) = (self.state(near) == State::Open, was != State::Unknown);
            self.spots[near].need += change * (i8::from(open) - i8::from(known));
            self.touch(near);
        }
        match was {
            State::Unknown => self.mines_left += i64::from(change),
            State::Mine => {
                self.spots[site].state = State::Safe;
                self.open(site, number);
            }
            _ => {
                self.spots[site].state = State::Mine;
                self.spots[site].need -= number as i8;
            }
        }
    }

    /// Draws every conclusion from single numbers, and with `pairs` from two. An error is a
    /// number that cannot be met.
    pub fn deduce(&mut self, pairs: bool) -> Result<(), Site> {
        self.deduce_singles()?;
        while pairs && self.deduce_a_pair() {
            self.deduce_singles()?;
        }
        Ok(())
    }

    pub fn deduce_singles(&mut self) -> Result<(), Site> {
        while let Some(site) = self.singles.pop() {
            self.spots[site].queued[0] = false;
            let (need, room, cells) = (
                self.need(site),
                self.room(site),
                framed(self.spots[site].unknown, 0, 0),
            );
            if self.state(site) != State::Open || (need, room) == (0, 0) {
                continue;
            } else if !(0..=room).contains(&need) {
                return Err(site);
            } else if need == 0 {
                self.conclude(site, 0, cells, Reason::Satisfied(self.cell(site)));
            } else if need == room {
                self.conclude(site, cells, 0, Reason::EveryLayout);
            } else if !std::mem::replace(&mut self.spots[site].queued[1], true) {
                self.pairs.push(site);
            }
        }
        Ok(())
    }

    /// Returns whether it found anything.
    pub fn deduce_a_pair(&mut self) -> bool {
        while let Some(&site) = self.pairs.last() {
            if self.is_clue(site) && self.compare_with_others(site) {
                return true;
            }
            self.spots[site].queued[1] = false;
            self.pairs.pop();
        }
        !self.is_a_part && self.deduce_from_the_count()
    }

    fn compare_with_others(&mut self, site: Site) -> bool {
        let own = framed(self.spots[site].unknown, 0, 0);
        for (dx, dy) in (-2..=2).flat_map(|dy| (-2..=2).map(move |dx| (dx, dy))) {
            let other = self.offset(site, (dx, dy));
            let theirs = if self.is_clue(other) {
                framed(self.spots[other].unknown, dx, dy)
            } else {
                0
            };
            if own & theirs == 0 || own == theirs {
                continue;
            }
            // If one needs as many more mines as it has cells to itself, those are all mines, and
            // the shared cells take all of the other's.
            for (more, less, only_more, only_less) in [
                (site, other, own & !theirs, theirs & !own),
                (other, site, theirs & !own, own & !theirs),
            ] {
                if self.need(more) - self.need(less) == only_more.count_ones() as i8 {
                    self.conclude(
                        site,
                        only_more,
                        only_less,
                        Reason::Overlap(self.cell(more), self.cell(less)),
                    );
                    return true;
                }
            }
        }
        false
    }

    fn deduce_from_the_count(&mut self) -> bool {
        let (none_left, all_mines) = (
            self.mines_left == 0,
            self.mines_left == i64::from(self.unknown),
        );
        // With a clue left the count is wrong, and that is not the clue's fault.
        if self.unknown == 0
            || !(none_left || all_mines)
            || self.clues.iter().any(|&clue| self.is_clue(clue))
        {
            return false;
        }
        for site in self.sites() {
            match self.state(site) {
                State::Unknown if none_left => self.set_safe(site, Reason::AllMinesKnown),
                State::Unknown => self.set_mine(site),
                _ => {}
            }
        }
        true
    }

    /// `mines` and `safe` are framed around `centre`.
    fn conclude(&mut self, centre: Site, mines: u64, safe: u64, reason: Reason) {
        for bit in bits(mines | safe) {
            let site = self.offset(centre, (bit as isize % 8 - 3, bit as isize / 8 - 3));
            if mines >> bit & 1 == 1 {
                self.set_mine(site)
            } else {
                self.set_safe(site, reason)
            }
        }
    }
}
