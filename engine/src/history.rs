//! A list that only grows. Copies share their common beginning.

use std::rc::Rc;

struct Link<T> {
    item: T,
    before: History<T>,
    len: usize,
}

pub struct History<T>(Option<Rc<Link<T>>>);

impl<T> Clone for History<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> History<T> {
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.len)
    }

    pub fn push(&mut self, item: T) {
        let (len, before) = (self.len() + 1, std::mem::take(self));
        self.0 = Some(Rc::new(Link { item, before, len }));
    }

    /// Newest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.as_deref(), |link| link.before.0.as_deref())
            .map(|link| &link.item)
    }

    /// What was added to a beginning of this list, newest first.
    pub fn since(&self, beginning: &Self) -> impl Iterator<Item = &T> + use<'_, T> {
        self.iter().take(self.len() - beginning.len())
    }

    pub fn common<'a>(&'a self, mut other: &'a Self) -> &'a Self {
        let mut this = self;
        loop {
            match (&this.0, &other.0) {
                (Some(a), Some(b)) if Rc::ptr_eq(a, b) => return this,
                (Some(a), Some(b)) if a.len >= b.len => this = &a.before,
                (Some(_), Some(b)) => other = &b.before,
                (None, _) => return this,
                (_, None) => return other,
            }
        }
    }
}

/// One link at a time, since a long list would overflow the stack.
impl<T> Drop for History<T> {
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next.and_then(Rc::into_inner) {
            next = link.before.0.take();
        }
    }
}
