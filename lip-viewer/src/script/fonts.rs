//! Adds a font of the system for each letter that egui's fonts lack, when it is first shown.

use crate::jobs::{Jobs, Task};
use egui::{
    Context, FontData, FontFamily, FontId,
    epaint::text::{FontInsert, FontPriority, InsertFontFamily},
};
use fontdb::{Database, FaceInfo, ID, Stretch, Style, Weight};
use skrifa::{FontRef, MetadataProvider};
use std::{
    collections::{HashMap, HashSet},
    sync::{LazyLock, Mutex, PoisonError},
};

#[derive(Default)]
pub(super) struct SystemFonts {
    seen: HashSet<char>,
    /// The letters that no job has looked for yet.
    missing: Vec<char>,
    search: Option<Task<Vec<FontInsert>>>,
}

struct Library {
    database: Database,
    /// The faces that suit an interface best come first.
    ranked: Vec<ID>,
    /// The bytes of the fonts in use. They are leaked on purpose: egui copies every font that it
    /// owns whenever another font is added.
    loaded: HashMap<ID, &'static [u8]>,
}

static LIBRARY: LazyLock<Mutex<Library>> = LazyLock::new(|| Library::scan().into());

impl SystemFonts {
    pub(super) fn cover(
        &mut self,
        ctx: &Context,
        jobs: &Jobs,
        letters: impl Iterator<Item = char>,
    ) {
        if let Some(found) = self.search.as_ref().and_then(Task::finished) {
            found.into_iter().flatten().for_each(|font| ctx.add_font(font));
            self.search = None;
            // egui has the new fonts from the next frame on.
            return ctx.request_repaint();
        }
        let new = letters.filter(|it| !it.is_ascii() && !it.is_control() && self.seen.insert(*it));
        self.missing.extend(new);
        if self.search.is_none() && !self.missing.is_empty() {
            let mut missing = std::mem::take(&mut self.missing);
            ctx.fonts_mut(|fonts| missing.retain(|&it| !fonts.has_glyph(&FontId::default(), it)));
            self.search = (!missing.is_empty()).then(|| {
                jobs.start("Looking for fonts", move |_| {
                    Ok(LIBRARY.lock().unwrap_or_else(PoisonError::into_inner).fonts_for(missing))
                })
            });
        }
    }
}

impl Library {
    fn scan() -> Self {
        let mut database = Database::new();
        database.load_system_fonts();
        let mut faces: Vec<_> = database.faces().collect();
        faces.sort_by_key(|face| rank(face));
        let ranked = faces.into_iter().map(|face| face.id).collect();
        Self { database, ranked, loaded: HashMap::new() }
    }

    fn fonts_for(&mut self, mut letters: Vec<char>) -> Vec<FontInsert> {
        let mut fonts = Vec::new();
        for &id in &self.ranked {
            if letters.is_empty() {
                break;
            }
            let font = self.database.with_face_data(id, |bytes, index| {
                let font = FontRef::from_index(bytes, index).ok()?;
                // Require an outline, since egui cannot draw the bitmaps that some emoji fonts have
                // instead.
                let (map, outlines, count) = (font.charmap(), font.outline_glyphs(), letters.len());
                letters.retain(|&letter| map.map(letter).and_then(|it| outlines.get(it)).is_none());
                (letters.len() < count).then(|| {
                    let bytes = *self.loaded.entry(id).or_insert_with(|| bytes.to_vec().leak());
                    FontData { index, ..FontData::from_static(bytes) }
                })
            });
            fonts.extend(font.flatten().map(|font| {
                let last = |family| InsertFontFamily { family, priority: FontPriority::Lowest };
                let families = [FontFamily::Proportional, FontFamily::Monospace].map(last);
                FontInsert::new(&format!("system font {id}"), font, families.into())
            }));
        }
        fonts
    }
}

fn rank(face: &FaceInfo) -> impl Ord {
    let name = face.families.first().map_or("", |family| &family.0);
    let is_odd = face.style != Style::Normal || face.stretch != Stretch::Normal || face.monospaced;
    let is_for_screens = ["Sans", " UI", "Gothic"].iter().any(|word| name.contains(word));
    let weight = face.weight.0.abs_diff(Weight::NORMAL.0);
    (is_odd, weight, !name.starts_with("Noto Sans"), !is_for_screens, face.index, name)
}
