//! Says what is wrong with the files or the game, and with the selected item.

use crate::{
    browser::{Browser, Selection},
    document::{Body, EntryKind},
};
use egui::{Frame, RichText, ScrollArea, Ui};

pub(super) const PENDING: &str = "Waiting for the game…";

pub(super) fn show(ui: &mut Ui, browser: &Browser) {
    let document = &browser.document;
    let shows_it = browser.entry().is_some_and(|entry| entry.kind == EntryKind::Damage);
    let of_file = document.damage.clone().filter(|_| !shows_it);
    let of_game =
        document.game_status().and_then(|it| it.connection_error.clone().or(it.refusal.clone()));
    let of_item = browser.selection.as_ref().and_then(|selection| {
        let of_copy = || document.survey.findings.damage.get(selection.location.key)?.message();
        selection.content.fault.as_ref().map(|fault| fault.message.clone()).or_else(of_copy)
    });
    let of_item = of_item.filter(|message| Some(message) != of_game.as_ref());
    let all = [of_file, of_game, of_item, document.catalog().warning.clone()];
    if all.iter().all(Option::is_none) {
        return;
    }
    let colour = ui.visuals().error_fg_color;
    let frame = Frame::new().fill(colour.gamma_multiply(0.12)).inner_margin(6).corner_radius(4);
    ScrollArea::vertical().id_salt("banners").max_height(ui.available_height() / 3.0).show(
        ui,
        |ui| {
            for message in all.into_iter().flatten() {
                frame.show(ui, |ui| {
                    ui.set_width(ui.available_width());
                    ui.label(RichText::new(message).color(colour));
                });
            }
        },
    );
}

pub(super) fn why_no_members(browser: &Browser, selection: &Selection) -> &'static str {
    match (&selection.content.body, &selection.content.fault) {
        (Body::Raw(_), _) => "A raw file has bytes, but no members.",
        (Body::Pending, _) if browser.document.game_status().is_some() => PENDING,
        (Body::Pending, _) => "Reading…",
        (_, Some(fault)) if fault.bytes.is_empty() => "No members can be read.",
        (_, Some(_)) => "No members can be read. The bytes at fault are marked in red.",
        (_, None) => {
            "This unit is stripped of its schema. To see members, put a file from `Schema::save` \
             beside it, called types.schema."
        }
    }
}
