//! The frame of every command that writes: the locks, the snapshot, and the derived files.

use anyhow::{Context, Result};
use skilllog_core::auto::LOCK;
use skilllog_core::change::{Editor, Plan};
use skilllog_core::file::Lock;
use skilllog_core::store::Store;
use skilllog_host::Host;

use crate::clock::Moment;
use crate::index;
use crate::library::Library;
use crate::snapshot::{self, Snapshot};

pub(crate) struct Session<'a> {
    pub library: Library,
    /// Taken before the first change.
    pub snapshot: Option<Snapshot>,
    host: &'a Host,
    editor: Editor<'a>,
    _lock: Lock,
}

impl<'a> Session<'a> {
    /// Waits for its turn, finishes what a killed run began, and then reads the library.
    pub fn open(host: &'a Host, store: &'a Store, moment: Moment, command: &str) -> Result<Self> {
        let _lock = match store.try_lock(LOCK)? {
            Some(lock) => lock,
            None => {
                host.printer.note("Waiting for the harvester or another curator to finish.");
                store.lock(LOCK)?
            }
        };
        snapshot::remove_scratch(&host.layout);
        let editor = Editor::open(store, command, moment.now)?;
        Ok(Self { library: Library::read(host, moment)?, snapshot: None, host, editor, _lock })
    }

    /// The only way to the editor, so that nothing changes without a snapshot.
    pub fn editor(&mut self) -> Result<&mut Editor<'a>> {
        if self.snapshot.is_none() {
            let taken = snapshot::take(&self.host.layout, self.library.moment.today());
            self.snapshot =
                Some(taken.context("no snapshot could be taken, so nothing was changed")?);
        }
        Ok(&mut self.editor)
    }

    /// Makes changes that build on each other, and then brings the derived files in step, also
    /// if one of them failed.
    pub fn apply_in_order(&mut self, plans: Vec<Plan>) -> Result<()> {
        let made = plans.into_iter().try_for_each(|plan| {
            self.editor()?.apply(plan)?;
            Ok(())
        });
        let synced = self.read_again().and_then(|()| index::sync(&self.library));
        made.and(synced)
    }

    pub fn read_again(&mut self) -> Result<()> {
        self.library = Library::read(self.host, self.library.moment)?;
        Ok(())
    }

    pub fn prune_snapshots(&self) -> Result<()> {
        Ok(snapshot::prune(&self.host.layout, self.library.settings.snapshots.get())?)
    }
}
