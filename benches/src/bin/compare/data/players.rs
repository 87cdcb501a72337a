//! Saved players of a game like Minecraft: large nested records, with options and lists of strings.

use super::shape::prelude::*;

choices! {
    enum GameMode { Survival, Creative, Adventure, Spectator }
}

plain! {
    struct Point { x: f64, y: f64, z: f64 }
    struct Uuid { high: u64, low: u64 }
}

records! {
    struct Stack, StackArgs { count: u8, slot: u8, id: Text }
    struct Abilities, AbilitiesArgs {
        walk_speed: f32, fly_speed: f32, may_fly: bool, flying: bool, invulnerable: bool,
        may_build: bool, builds_at_once: bool,
    }
    struct Entity, EntityArgs {
        id: Text, position: Point, motion: Point, yaw: f32, pitch: f32, fall_distance: f32,
        fire: u16, air: u16, on_ground: bool, no_gravity: bool, invulnerable: bool,
        portal_cooldown: u32, uuid: Uuid, custom_name: Maybe<Text>, silent: bool, glowing: bool,
    }
    struct RecipeBook, RecipeBookArgs {
        recipes: List<Text>, unseen: List<Text>, filters_crafting: bool, crafting_open: bool,
        filters_furnace: bool, furnace_open: bool,
    }
    struct Player, PlayerArgs {
        mode: GameMode, previous_mode: GameMode, score: u64, dimension: Text, selected_slot: u32,
        selected: Stack, spawn_dimension: Maybe<Text>, spawn: Point, spawn_forced: Maybe<bool>,
        sleep_timer: u16, exhaustion: f32, saturation: f32, food_timer: u32, level: u32,
        progress: f32, experience: u32, seed: u32, inventory: List<Stack>, chest: List<Stack>,
        abilities: Abilities, portal_entry: Maybe<Point>, vehicle: Maybe<Entity>,
        left_shoulder: Maybe<Entity>, right_shoulder: Maybe<Entity>, seen_credits: bool,
        recipe_book: RecipeBook,
    }
    struct Players, PlayersArgs { players: List<Player> }
}

const THINGS: &[&str] = &[
    "dirt",
    "torch",
    "oak_planks",
    "iron_pickaxe",
    "bread",
    "redstone_lamp",
    "bow",
    "cobblestone",
];
const CREATURES: &[&str] = &["horse", "parrot", "pig", "boat", "minecart", "strider", "llama"];
const NAMES: &[&str] = &["Biscuit", "Thunder", "Sir Oinks", "Pebble", "Captain Feathers"];
const DIMENSIONS: &[&str] = &["overworld", "underworld", "sky"];

pub(crate) fn generate(rng: &mut Rng, count: usize) -> Players {
    Players { players: (0..count).map(|_| player(rng)).collect() }
}

fn point(rng: &mut Rng, reach: f32) -> Point {
    let [x, y, z] = [(); 3].map(|()| f64::from(rng.float(-1.0..1.0)) * f64::from(reach));
    Point { x, y, z }
}

fn stack(rng: &mut Rng) -> Stack {
    Stack {
        count: rng.range(1..65) as u8,
        slot: rng.range(0..40) as u8,
        id: rng.pick(THINGS).into(),
    }
}

fn entity(rng: &mut Rng) -> Entity {
    Entity {
        id: rng.pick(CREATURES).into(),
        position: point(rng, 30_000.0),
        motion: point(rng, 3.0),
        yaw: rng.float(0.0..360.0),
        pitch: rng.float(-90.0..90.0),
        fall_distance: rng.float(0.0..20.0),
        fire: rng.range(0..200) as u16,
        air: rng.range(0..300) as u16,
        on_ground: rng.chance(0.5),
        no_gravity: rng.chance(0.5),
        invulnerable: rng.chance(0.5),
        portal_cooldown: rng.range(0..300) as u32,
        uuid: Uuid { high: rng.bits(), low: rng.bits() },
        custom_name: rng.maybe(0.5, |rng| rng.pick(NAMES).into()),
        silent: rng.chance(0.5),
        glowing: rng.chance(0.5),
    }
}

fn player(rng: &mut Rng) -> Player {
    Player {
        mode: rng.pick(GameMode::ALL),
        previous_mode: rng.pick(GameMode::ALL),
        score: rng.range(0..1_000_000) as u64,
        dimension: rng.pick(DIMENSIONS).into(),
        selected_slot: rng.range(0..9) as u32,
        selected: stack(rng),
        spawn_dimension: rng.maybe(0.5, |rng| rng.pick(DIMENSIONS).into()),
        spawn: point(rng, 30_000.0),
        spawn_forced: rng.maybe(0.5, |rng| rng.chance(0.5)),
        sleep_timer: rng.range(0..100) as u16,
        exhaustion: rng.float(0.0..4.0),
        saturation: rng.float(0.0..20.0),
        food_timer: rng.range(0..80) as u32,
        level: rng.range(0..100) as u32,
        progress: rng.float(0.0..1.0),
        experience: rng.range(0..50_000) as u32,
        seed: rng.bits() as u32,
        inventory: rng.list(0..40, stack),
        chest: rng.list(0..27, stack),
        abilities: Abilities {
            walk_speed: rng.float(0.05..0.2),
            fly_speed: rng.float(0.02..0.1),
            may_fly: rng.chance(0.5),
            flying: rng.chance(0.5),
            invulnerable: rng.chance(0.5),
            may_build: rng.chance(0.5),
            builds_at_once: rng.chance(0.5),
        },
        portal_entry: rng.maybe(0.5, |rng| point(rng, 30_000.0)),
        vehicle: rng.maybe(0.5, entity),
        left_shoulder: rng.maybe(0.5, entity),
        right_shoulder: rng.maybe(0.5, entity),
        seen_credits: rng.chance(0.5),
        recipe_book: RecipeBook {
            recipes: rng.list(0..30, |rng| rng.pick(THINGS).into()),
            unseen: rng.list(0..10, |rng| rng.pick(THINGS).into()),
            filters_crafting: rng.chance(0.5),
            crafting_open: rng.chance(0.5),
            filters_furnace: rng.chance(0.5),
            furnace_open: rng.chance(0.5),
        },
    }
}
