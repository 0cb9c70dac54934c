use etho_world::{Falloff, Hearing, Memory, OpenSpace, SpatialIndex, Vec3, Vision};

use crate::{Draws, map};

fn at(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

#[test]
fn the_index_finds_what_looking_at_everything_finds() {
    let (mut draws, mut seen, mut total) = (Draws(5), Vec::new(), 0);
    for (count, cell_size, height) in
        [(0, 1.0, 0.0), (3, f32::NAN, 0.0), (600, 2.0, 0.0), (600, 3.0, 20.0), (300, 1e-6, 5.0)]
    {
        let mut point = || (draws.point(40.0) - crate::at(20.0, 20.0)).with_z(draws.unit() * height);
        let mut points: Vec<Vec3> = (0..count).map(|_| point()).collect();
        points.extend([at(f32::NAN, 0.0, 0.0), at(1e12, -1e12, 0.0)]);
        let mut index = SpatialIndex::new(cell_size);
        index.rebuild(points.iter().copied().enumerate());
        for range in [0.0, 1.0, 3.0, 7.0, 12.0, 100.0, f32::INFINITY, -1.0, f32::NAN].repeat(4) {
            let (eye, facing) = (point(), point());
            let mut near = Vec::new();
            index.within(eye, range, |found| near.push(found.id));
            near.sort();
            assert_eq!(near, (0..points.len()).filter(|&id| points[id].distance(eye) <= range).collect::<Vec<_>>());

            let (vision, rays) =
                (Vision::new(range, 120.0).awareness(1.0), |a: Vec3, b: Vec3| (a.x < 0.0) == (b.x < 0.0));
            near.retain(|&id| id % 3 != 0 && vision.sees(eye, facing, points[id], &rays));
            near.sort_by(|&a, &b| points[a].distance(eye).total_cmp(&points[b].distance(eye)));
            near.truncate(5);
            vision.look(eye, facing, &index, &rays, 5, |id| id % 3 != 0, &mut seen);
            assert_eq!(seen.iter().map(|found| found.id).collect::<Vec<_>>(), near);
            total += near.len();
        }
    }
    assert!(total > 100, "{total}");
}

#[test]
fn sight_is_a_cone_in_space_that_walls_block() {
    let (vision, east) = (Vision::new(5.0, 90.0).awareness(1.0), at(2.0, 0.0, 0.0));
    let sees = |point| vision.sees(Vec3::ZERO, east, point, &OpenSpace);
    assert!(sees(at(3.0, 2.9, 0.0)) && sees(at(3.0, 0.0, 2.9)) && sees(at(-0.9, 0.0, 0.0)) && sees(Vec3::ZERO));
    assert!(
        !sees(at(3.0, 0.0, 3.1))
            && !sees(at(5.1, 0.0, 0.0))
            && !sees(at(-2.0, 0.0, 0.0))
            && !sees(at(f32::NAN, 0.0, 0.0))
    );
    assert!(vision.sees(Vec3::ZERO, Vec3::ZERO, at(-2.0, 0.0, 0.0), &OpenSpace));
    assert!(!vision.sees(Vec3::ZERO, east, east, &map(&[".@."])));
}

#[test]
fn sounds_fade_with_distance_and_behind_walls() {
    let (ear, grid) = (Hearing::new(Falloff::Linear(1.0), 0.0).through_walls(0.5), map(&["..@...."]));
    let mut index = SpatialIndex::new(2.0);
    index.rebuild([1, 3, 6].map(|x| (x, at(x as f32, 0.0, 0.0))));
    let mut heard = Vec::new();
    ear.listeners(Vec3::ZERO, 10.0, &index, &grid, |id, level| heard.push((id, level)));
    heard.sort_by_key(|entry| entry.0);
    assert_eq!(heard, [(1, 9.0), (3, 2.0)]);
    let ear = Hearing::new(Falloff::InverseSquare, 1.0);
    let hears = |z, loudness| ear.hears(Vec3::ZERO, at(0.0, 0.0, z), loudness, &OpenSpace);
    assert_eq!([hears(0.0, 8.0), hears(2.0, 8.0), hears(3.0, 8.0)], [Some(8.0), Some(2.0), None]);
    assert_eq!([hears(f32::NAN, 8.0), hears(1.0, f32::NAN)], [None, None]);
}

#[test]
fn memories_fade_are_displaced_and_are_forgotten() {
    let mut memory = Memory::new(2, 4.0);
    memory.notice("thief", at(1.0, 0.0, 0.0), 1.0);
    memory.notice("rat", Vec3::ZERO, 0.5);
    memory.fade(1.0);
    memory.notice("thief", at(f32::NAN, 0.0, 0.0), 1.0);
    memory.fade(f32::NAN);
    let thief = *memory.strongest().unwrap();
    assert_eq!((thief.id, thief.position.x, thief.age, thief.confidence), ("thief", 1.0, 1.0, 0.75));
    memory.notice("leaf", Vec3::ZERO, 0.1);
    memory.notice("dog", Vec3::ZERO, 1.0);
    assert_eq!(memory.recollections().iter().map(|entry| entry.id).collect::<Vec<_>>(), ["thief", "dog"]);
    memory.fade(3.0);
    assert!(memory.recall(&"thief").is_none() && memory.recall(&"dog").is_some());
}
