//! Keeps the latest readings of a sensor.

use std::num::NonZeroU8;

/// A queue that drops its oldest reading when it is full.
#[derive(Debug)]
pub struct RingBuffer {
    slots: Vec<u8>,
    /// The slot of the oldest reading.
    head: usize,
    len: usize,
}

impl RingBuffer {
    pub fn new(capacity: NonZeroU8) -> Self {
        Self { slots: vec![0; usize::from(capacity.get())], head: 0, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn push(&mut self, reading: u8) {
        let capacity = self.slots.len();
        self.slots[(self.head + self.len) % capacity] = reading;
        if self.len == capacity {
            self.head = (self.head + 1) % capacity;
        } else {
            self.len += 1;
        }
    }

    /// Removes the oldest reading.
    pub fn pop(&mut self) -> Option<u8> {
        self.len = self.len.checked_sub(1)?;
        let oldest = self.slots[self.head];
        self.head = (self.head + 1) % self.slots.len();
        Some(oldest)
    }

    pub fn newest(&self) -> Option<u8> {
        let last = self.len.checked_sub(1)?;
        Some(self.slots[self.head + last])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_is_the_last_pushed() {
        let mut buffer = RingBuffer::new(NonZeroU8::new(2).unwrap());
        assert_eq!(buffer.newest(), None);
        buffer.push(1);
        buffer.push(2);
        assert_eq!(buffer.newest(), Some(2));
    }

    #[test]
    fn a_full_buffer_drops_the_oldest() {
        let mut buffer = RingBuffer::new(NonZeroU8::new(2).unwrap());
        for reading in 1..=3 {
            buffer.push(reading);
        }
        assert_eq!([buffer.pop(), buffer.pop(), buffer.pop()], [Some(2), Some(3), None]);
    }
}
