//! A unit's head without its blocks, as an archive's table of contents stores it.

use super::{Tables, UnitHead, records::Section};
use crate::limits::MIN_ITEM_ALIGN;
use alloc::vec;

impl UnitHead {
    /// The bytes that the head was parsed from. In the unit, the first block follows them.
    #[must_use]
    pub fn as_bytes(&self) -> &[u8] {
        self.view().bytes
    }

    /// The size of the whole unit in bytes.
    #[must_use]
    pub fn unit_size(&self) -> u64 {
        let blocks = self.view().blocks().iter().map(|block| block.stored_size() as u64);
        self.as_bytes().len() as u64 + blocks.sum::<u64>()
    }

    /// The head that the same unit would have without its schema.
    #[doc(hidden)]
    #[must_use]
    pub fn without_schema(&self) -> Self {
        self.rewritten_without_schema(self.view().section(Section::Settings))
    }

    /// Whether both heads are equal, ignoring their schemas and their writers' settings.
    #[doc(hidden)]
    #[must_use]
    pub fn has_tables_of(&self, other: &Self) -> bool {
        self.rewritten_without_schema(&[]).as_bytes()
            == other.rewritten_without_schema(&[]).as_bytes()
    }

    fn rewritten_without_schema(&self, settings: &[u8]) -> Self {
        let head = self.view();
        let tables = Tables {
            types: head.types(),
            items: head.items(),
            packed_items: head.section(Section::PackedItems),
            blocks: head.blocks(),
            names: head.section(Section::Names),
            schema: None,
            languages: head.section(Section::Languages).as_chunks().0,
            settings,
            reference_names: head.section(Section::ReferenceNames),
            redirects: head.redirects(),
            unknown_sections: &[],
        };
        let mut bytes = vec![0; tables.size(MIN_ITEM_ALIGN).expect("it has only become smaller")];
        tables.write(self.target(), &mut bytes);
        let size = self.unit_size() - self.as_bytes().len() as u64 + bytes.len() as u64;
        Self::parse(&bytes, size).expect("its tables are those of a checked head")
    }
}
