//! Plans the next read: which drive, which copy, and which other requests the same read can serve.

use super::{FileLayout, Lane, Machine, drive::Choice, queue::QueueKey};
use crate::{device::DriveId, scheduler::RequestId};
use std::{ops::Range, sync::Arc, time::Duration};

/// One call to a device. All offsets are those of the file.
#[derive(Clone, Debug)]
pub(crate) struct PlannedRead {
    pub(crate) id: u64,
    pub(crate) layout: Arc<FileLayout>,
    pub(crate) lane: Lane,
    /// The request and copy that the read is made for. That request has no part in a read that only
    /// crosses the gap before it.
    pub(crate) leader: (RequestId, usize),
    pub(crate) parts: Vec<ReadPart>,
    pub(crate) span: ReadSpan,
    /// The read covers bytes that its first part does not need, so a failure is not counted against
    /// any request.
    pub(super) shared: bool,
}

/// The bytes of a read, which may depend on the size that the file turns out to have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReadSpan {
    pub(crate) start: u64,
    end: u64,
    /// If the file is no larger than this, the read goes on to the file's end.
    read_to_end_up_to: u64,
}

/// The bytes of a read that belong to one request.
#[derive(Clone, Debug)]
pub(crate) struct ReadPart {
    pub(crate) request: RequestId,
    pub(crate) copy: usize,
    pub(crate) bytes: Range<u64>,
}

impl ReadSpan {
    pub(crate) fn in_file_of(self, size: u64) -> Range<u64> {
        let end = if size <= self.read_to_end_up_to { size } else { self.end.min(size) };
        self.start..end.max(self.start)
    }
}

impl Machine {
    /// Whether [`start`](Self::start) would give a read.
    pub(crate) fn can_start(&self) -> bool {
        let has_buffer = self.free_buffers > 0 && self.pauses == 0;
        self.ready.first().is_some_and(|(rank, _)| has_buffer || !rank.needs_buffer)
    }

    /// Plans the read to make now. A read of data takes a buffer, until [`release`](Self::release).
    pub(crate) fn start(&mut self, now: Duration) -> Option<PlannedRead> {
        let &(_, asking) = self.ready.first().filter(|_| self.can_start())?;
        let drive = self.drives.get_mut(&asking)?;
        let choice = drive.choose(&self.entries, self.buffer_size, now)?;
        drive.queue_mut(choice.lane).reach(choice.key);

        let (id, key) = self.nearest_copy(choice.key.request)?;
        self.reads += 1;
        let (read, cursor) = self.plan(&Choice { key, ..choice });
        for part in &read.parts {
            self.dequeue(part.request);
            self.entries.entry(part.request).and_modify(|entry| entry.read = Some(read.id));
        }
        if read.lane.is_data() {
            self.free_buffers -= 1;
        }
        self.change_drive(id, |drive| {
            drive.in_flight += 1;
            drive.last_read = read.id;
            drive.head = Some(read.layout.head_at(read.span.end));
            let queue = drive.queue_mut(read.lane);
            queue.waiting_since = now;
            queue.continue_from(cursor);
        });
        Some(read)
    }

    /// The quickest copy on any drive that can start a read. If drives are equally quick, the one
    /// that the request named first wins.
    fn nearest_copy(&self, request: RequestId) -> Option<(DriveId, QueueKey)> {
        let entry = &self.entries[&request];
        let drive = |id| &self.drives[&id];
        let mut free: Vec<_> =
            entry.keys(request).filter(|it| drive(it.0).rank.is_some()).collect();
        let undisturbed = |id| drive(id).most_urgent() == Some(entry.lane);
        if free.iter().any(|it| undisturbed(it.0)) {
            free.retain(|it| undisturbed(it.0));
        }
        let first = free.first()?.0;
        free.into_iter().min_by_key(|&(id, key)| {
            let (layout, head) = (entry.layout(key.copy), drive(id).head);
            let cost = layout.cost(head, entry.piece(key.copy, self.buffer_size));
            (cost.as_micros(), id != first, layout.distance(head, key.offset))
        })
    }

    /// Plans the read. Also returns the key from which the queue's sweep continues.
    fn plan(&self, &Choice { lane, key, must_not_merge }: &Choice) -> (PlannedRead, QueueKey) {
        let entry = &self.entries[&key.request];
        let (layout, bytes) = (entry.layout(key.copy), entry.piece(key.copy, self.buffer_size));
        let (start, end) = (layout.sector_start(bytes.start), layout.sector_end(bytes.end));
        let fits_whole = entry.len.is_none() && entry.rest.end > self.buffer_size;
        let read_to_end_up_to = if fits_whole { bytes.start + self.buffer_size } else { 0 };
        let mut read = PlannedRead {
            id: self.reads,
            layout: layout.clone(),
            lane,
            leader: (key.request, key.copy),
            parts: vec![ReadPart { request: key.request, copy: key.copy, bytes: bytes.clone() }],
            span: ReadSpan { start, end, read_to_end_up_to },
            shared: false,
        };
        if !entry.may_share_a_read() {
            return (read, key.at(bytes.start + 1));
        }

        let gap = self.gap_to_read(layout, start);
        let from = gap.as_ref().map_or(bytes.start, |gap| gap.start);
        let limit = from + layout.max_read_size(from, self.buffer_size);
        if let Some(gap) = gap {
            read.span.start = gap.start;
            read.shared = true;
            if bytes.end > limit {
                read.parts.clear();
                read.span.end = layout.sector_end(limit).min(gap.end);
                return (read, key.at(bytes.start));
            }
        }
        if !must_not_merge && bytes == entry.unread(key.copy) {
            self.merge(&mut read, key, limit);
        }
        let last_start = read.parts.last().map_or(bytes.start, |part| part.bytes.start);
        self.add_other_priorities(&mut read, key);
        read.shared |= read.parts.len() > 1;
        (read, key.at(last_start + 1))
    }

    /// The bytes between the head and `start`, if reading them saves a seek and is quicker.
    fn gap_to_read(&self, layout: &FileLayout, start: u64) -> Option<Range<u64>> {
        let head = self.drives[&layout.drive].head.filter(|head| head.file == layout.file)?;
        let (gap, model) = (head.offset..start, layout.model.as_ref()?);
        let pays = || {
            let reading = layout.transfer_time(gap.clone()).saturating_add(model.per_request);
            reading < layout.seek_time(Some(head), start)
        };
        (!gap.is_empty() && layout.reads_through(gap.clone()) && pays()).then_some(gap)
    }

    /// Extends `read` over the following requests of the same priority that end by `limit`.
    fn merge(&self, read: &mut PlannedRead, first: QueueKey, limit: u64) {
        let queue = self.drives[&read.layout.drive].queue(read.lane);
        for key in queue.rest_of_file(first).skip(1) {
            let Some(part) = self.part_up_to(key, limit) else { break };
            if !read.layout.reads_through(read.span.end..read.layout.sector_start(key.offset)) {
                break;
            }
            read.span.end = read.span.end.max(read.layout.sector_end(part.bytes.end));
            read.parts.push(part);
        }
    }

    /// Adds the requests of other priorities whose bytes `read` passes over anyway.
    fn add_other_priorities(&self, read: &mut PlannedRead, first: QueueKey) {
        let (drive, ReadSpan { start, end, .. }) = (&self.drives[&read.layout.drive], read.span);
        for lane in Lane::ALL.into_iter().filter(|&lane| lane.is_data() && lane != read.lane) {
            let keys = drive.queue(lane).rest_of_file(first.at(start));
            let inside = keys.take_while(|key| key.offset < end);
            read.parts.extend(inside.filter_map(|key| self.part_up_to(key, end)));
        }
    }

    /// The part for all of a request, if the request ends by `limit` and may share a read. A
    /// half-read request may not, as it must stay with the open device that it began with.
    fn part_up_to(&self, QueueKey { request, copy, .. }: QueueKey, limit: u64) -> Option<ReadPart> {
        let entry = &self.entries[&request];
        let bytes = entry.unread(copy);
        let may_join = entry.may_share_a_read() && entry.rest.start == 0;
        (may_join && bytes.end <= limit).then_some(ReadPart { request, copy, bytes })
    }
}
