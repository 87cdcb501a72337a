//! Recovers from a failed transfer.
//!
//! The remedies are tried in this order: migrate the item, read its file's head again, use another
//! copy in the same mount, and fall back to the next mount.

use super::{BlockingJobId, Finder, JobOutput};
use crate::{
    loader::{LoadError, context::UpdateContext, explain::describe_lack_of_room, graph::NodeId},
    mount::ItemCopy,
};
use lip::{Error, ErrorKind};
use std::{io, sync::Arc};

/// A node whose blocking job has finished.
pub(super) struct NodeToResume {
    node: NodeId,
    job: BlockingJobId,
    /// The copy that the node had failed on.
    copy: Option<ItemCopy>,
    /// The migrated copy after a migration, or `None` after a head read.
    outcome: Result<Option<ItemCopy>, Arc<Error>>,
}

impl Finder {
    /// Handles one item of a batch that has failed with `error`. The item must have left its batch
    /// already. If another item caused the error, this one is simply fetched again.
    pub(in crate::loader) fn recover(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        copy: &ItemCopy,
        error: &Arc<Error>,
    ) {
        let id = copy.item().id;
        let copy = copy.original();
        let is_at_fault = error.item().is_none_or(|faulty| match error.kind() {
            ErrorKind::Outdated { ty, .. } if ty.id() == faulty.type_hash() => {
                ty.id() == id.type_hash()
            }
            ErrorKind::UnknownType { id: ty, .. } if *ty == faulty.type_hash() => {
                *ty == id.type_hash()
            }
            _ => faulty == id,
        });
        let demand = cx.graph.demand(node);
        if !is_at_fault || !cx.mounts.is_current(&copy) || demand.is_none() {
            self.attempts.entry(node).and_modify(|attempt| attempt.has_migrated = false);
            self.fetch(cx, node, Some(&copy));
        } else if !matches!(error.kind(), ErrorKind::StorageFull(_) | ErrorKind::ReadersAlive) {
            self.try_alternatives(cx, node, copy, error);
        } else if demand.is_some_and(|demand| demand.is_needed) {
            let error = error_at(cx, node, Some(&copy), error);
            self.give_up(cx, node, describe_lack_of_room(cx.storage, error, copy.item()));
        } else {
            self.evict(cx, node);
        }
    }

    fn try_alternatives(
        &mut self,
        cx: &mut UpdateContext<'_>,
        node: NodeId,
        copy: ItemCopy,
        error: &Arc<Error>,
    ) {
        let attempt = self.attempts.entry(node).or_default();
        #[cfg(feature = "migrate")]
        if self.options.migrates
            && !attempt.has_migrated
            && matches!(error.kind(), ErrorKind::Outdated { .. } | ErrorKind::WrongTarget { .. })
            && let Some(bytes) = cx.mounts.bytes_of(&copy)
        {
            let job = super::migrate::MigrationJob { copy: copy.clone(), bytes: bytes.clone() };
            let key = Some((copy.unit.file.number(), Some(copy.part_number())));
            self.wait_for(cx, node, key, super::BlockingJob::Migration(job), Some(copy))
                .has_migrated = true;
            return;
        }
        // A table of contents omits the schema, which the error needs to say how the type has
        // changed.
        let lacks_schema = copy.unit.entry.omitted > 0
            && matches!(error.kind(), ErrorKind::Outdated { .. } | ErrorKind::UnknownType { .. });
        if !attempt.has_reread_head && (lacks_schema || cx.mounts.is_loose(copy.mount)) {
            attempt.has_migrated = false;
            let head_reads = cx.mounts.head_read_for_copy(&copy).into_iter().collect();
            return self.wait_for_head_reads(cx, node, head_reads, Some(copy));
        }
        let id = copy.item().id;
        attempt.failed_units.push((copy.mount, copy.unit_number));
        attempt.has_migrated = false;
        let mut others = cx.mounts.find_except(id, &attempt.failed_mounts).into_iter();
        if others.any(|other| attempt.is_untried(&other)) {
            self.fetch(cx, node, None);
            return;
        }
        let is_read_failure = matches!(error.kind(), ErrorKind::Io(cause) if cause.kind() != io::ErrorKind::UnexpectedEof);
        let is_unusable = error.is_outdated() || error.is_damaged() || !is_read_failure;
        attempt.failed_mounts.push(copy.mount);
        let has_next = !cx.mounts.find_except(id, &attempt.failed_mounts).is_empty();
        let error = error_at(cx, node, Some(&copy), error);
        if !(self.options.falls_back && is_unusable && has_next) {
            return self.give_up(cx, node, error);
        }
        attempt.has_reread_head = false;
        cx.errors.add(error.with_note("it comes from the next mount instead".into()));
        self.fetch(cx, node, None);
    }

    /// Handles the result of a blocking job, and queues the nodes that waited for it.
    pub(in crate::loader) fn receive(
        &mut self,
        cx: &mut UpdateContext<'_>,
        id: BlockingJobId,
        output: Result<JobOutput, Error>,
    ) {
        let nodes = self.blocking_jobs.end(id).nodes;
        let mut output = output.map_err(Arc::new);
        match &mut output {
            Ok(JobOutput::HeadsRead(all)) => {
                for output in all.drain(..) {
                    cx.mounts.queue_install(output);
                }
                // Retry even if no head has changed: a file with damaged blocks has the same head
                // once it is repaired.
                self.has_refreshed |= nodes.is_empty();
            }
            Err(error) if nodes.is_empty() => cx.errors.add(LoadError::of_file(error.clone())),
            _ => {}
        }
        for (node, copy) in nodes {
            let outcome = match &output {
                Ok(JobOutput::HeadsRead(_)) => Ok(None),
                #[cfg(feature = "migrate")]
                Ok(JobOutput::Migrated(unit)) => {
                    copy.as_ref().and_then(|it| unit.version_of(it)).transpose()
                }
                Err(error) => Err(error.clone()),
            };
            self.to_resume.push(NodeToResume { node, job: id, copy, outcome });
        }
    }

    /// Resumes the next node whose blocking job has finished. The caller must wait until the mounts
    /// have installed the heads that were read.
    pub(in crate::loader) fn resume_next(&mut self, cx: &mut UpdateContext<'_>) -> Option<usize> {
        let NodeToResume { node, job, copy, outcome } = self.to_resume.pop()?;
        let waited = self.attempts.get_mut(&node).and_then(|it| it.job.take_if(|it| *it == job));
        if waited.is_none() {
            return Some(1);
        }
        let failed_mounts = &self.attempts[&node].failed_mounts;
        let still_wins = |copy: &ItemCopy| {
            let winners = cx.mounts.find_except(copy.item().id, failed_mounts);
            winners.iter().any(|winner| Arc::ptr_eq(&winner.unit.file, &copy.unit.file))
        };
        let is_obsolete = cx.graph.demand(node).is_none() || !copy.as_ref().is_none_or(still_wins);
        match (outcome, copy) {
            _ if is_obsolete => {
                // The earlier attempts were for another version of the item.
                self.attempts.entry(node).and_modify(|it| {
                    *it =
                        super::Attempt { has_reread_head: it.has_reread_head, ..Default::default() }
                });
                self.fetch(cx, node, None);
            }
            (Ok(None), _) => _ = self.fetch(cx, node, None),
            (Ok(Some(migrated)), _) => _ = self.queue(cx, node, migrated),
            (Err(error), Some(copy)) => self.try_alternatives(cx, node, copy, &error),
            (Err(error), None) => self.give_up(cx, node, error_at(cx, node, None, &error)),
        }
        Some(2 * cx.mounts.steps_to_find())
    }
}

fn error_at(
    cx: &UpdateContext<'_>,
    node: NodeId,
    copy: Option<&ItemCopy>,
    cause: &Arc<Error>,
) -> LoadError {
    let id = cx.graph.item(node).unwrap_or(lip::ItemId::NULL);
    let name = copy.and_then(|copy| copy.item().name).or_else(|| cx.graph.watcher(node)?.name());
    LoadError::new(id, name, copy.map(|copy| copy.unit.path()), cause.clone())
}
