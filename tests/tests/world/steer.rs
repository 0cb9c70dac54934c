use etho_world::{Avoidance, Blend, Body, Formation, Mover, Shape, Vec2, Wander};

use crate::{assert_near, at};

fn still(x: f32, y: f32) -> Body {
    Body::new(at(x, y), Vec2::ZERO, 0.5)
}

#[test]
fn each_behavior_desires_what_its_name_says() {
    let mover = Mover::new(Body::new(Vec2::ZERO, at(2.0, 0.0), 0.5), 2.0);
    let crossing = Body::new(at(4.0, 0.0), at(0.0, 1.5), 0.5);
    let cases = [
        (mover.seek(at(0.0, 9.0)), at(0.0, 2.0)),
        (mover.flee(at(0.0, 9.0)), at(0.0, -2.0)),
        (mover.arrive(at(1.0, 0.0), 4.0), at(0.5, 0.0)),
        (mover.pursue(crossing, 9.0), at(1.6, 1.2)),
        (mover.evade(Body::new(at(1.0, 0.0), at(-9.0, 0.0), 0.5), 9.0), at(-2.0, 0.0)),
        (mover.separation([still(1.0, 0.0), still(0.0, 5.0)], 2.0), at(-1.0, 0.0)),
        (mover.alignment([crossing, still(1.0, 1.0)]), at(0.0, 0.75)),
        (mover.cohesion([still(3.0, 1.0), still(3.0, -1.0)]), at(2.0, 0.0)),
        (mover.avoid_obstacles([still(2.8, 0.6), still(1.0, -3.0), still(-1.0, 0.0)], 2.0), at(0.0, -1.0)),
        (mover.accelerate(Vec2::ZERO, 5.0, 0.1), at(1.5, 0.0)),
        (Blend::new().with(at(1.0, 0.0), 3.0).with(at(0.0, 2.0), 2.0).velocity(&mover), at(1.2, 1.6)),
    ];
    for (number, (actual, expected)) in cases.into_iter().enumerate() {
        assert!(actual.distance(expected) < 1e-5, "case {number}: {actual:?}");
    }
}

#[test]
fn wandering_is_smooth_and_follows_from_the_seed() {
    let mover = Mover::new(still(0.0, 0.0), 1.0);
    let walk = |seed| {
        let mut wander = Wander::new(seed);
        (0..200).map(|_| wander.velocity(&mover, 1.0, 0.02)).collect::<Vec<_>>()
    };
    assert_eq!(walk(1), walk(1));
    assert_ne!(walk(1), walk(2));
    assert!(walk(1).windows(2).all(|pair| pair[0] != pair[1] && pair[0].dot(pair[1]) > 0.95));
}

#[test]
fn no_input_gives_a_nan_or_breaks_the_top_speed() {
    let odd = [0.0, 1.0, -1.0, 1e-30, 3e38, f32::INFINITY, f32::NAN];
    for index in 0..odd.len().pow(4) {
        let [a, b, c, d] = [0, 1, 2, 3].map(|digit| odd[index / odd.len().pow(digit) % odd.len()]);
        let (mover, other) =
            (Mover::new(Body::new(at(a, 0.0), at(b, 0.0), 0.5), 2.0), Body::new(at(c, 0.0), at(0.0, d), d));
        let results = [
            mover.seek(other.position),
            mover.arrive(other.position, d),
            mover.pursue(other, b),
            mover.evade(other, b),
            mover.separation([other], d),
            mover.alignment([other]),
            mover.cohesion([other]),
            mover.avoid_obstacles([other], d),
            mover.accelerate(other.position, d, a),
            Wander::new(1).velocity(&mover, c, d),
            Blend::new().with(other.position, d).velocity(&mover),
            Avoidance::new(a).velocity(&mover, other.velocity, [other], b),
        ];
        assert!(results.iter().all(|result| result.length() <= 2.001), "{a} {b} {c} {d}: {results:?}");
    }
}

#[test]
fn agents_on_a_circle_swap_sides_without_touching() {
    for count in [2, 4, 12] {
        let starts: Vec<_> =
            (0..count).map(|n| Vec2::from_angle(n as f32 * std::f32::consts::TAU / count as f32) * 8.0).collect();
        let mut bodies: Vec<_> = starts.iter().map(|start| still(start.x, start.y)).collect();
        let mut avoidance = Avoidance::new(1.0);
        for _ in 0..600 {
            let before = bodies.clone();
            for (index, body) in bodies.iter_mut().enumerate() {
                let others = || before.iter().enumerate().filter(|other| other.0 != index).map(|other| *other.1);
                assert!(others().all(|other| other.position.distance(body.position) > 0.95));
                let mover = Mover::new(*body, 2.0);
                body.velocity = avoidance.velocity(&mover, mover.arrive(-starts[index], 1.0), others(), 0.05);
                body.position += body.velocity * 0.05;
            }
        }
        assert!(bodies.iter().zip(&starts).all(|(body, &start)| body.position.distance(-start) < 0.1), "{count}");
    }
}

#[test]
fn formations_keep_their_spacing_and_close_up() {
    for shape in [Shape::Line, Shape::Column, Shape::Wedge, Shape::Circle] {
        let mut formation = Formation::new(shape, 2.0);
        (0..7).for_each(|member| formation.join(member));
        for lost in [3, 0, 6, 1, 2] {
            formation.leave(&lost);
            assert_eq!(formation.slot(&lost, Vec2::ZERO, Vec2::ZERO), None);
            let slots: Vec<_> = formation
                .members()
                .iter()
                .map(|member| formation.slot(member, at(5.0, 5.0), at(0.0, 3.0)).unwrap())
                .collect();
            for slot in &slots {
                let nearest =
                    slots.iter().filter(|other| *other != slot).map(|other| other.distance(*slot)).fold(99.0, f32::min);
                assert_near(nearest, 2.0, 1e-4);
            }
        }
    }
    let mut wedge = Formation::new(Shape::Wedge, 2f32.sqrt());
    (0..5).for_each(|member| wedge.join(member));
    wedge.leave(&1);
    assert_eq!(wedge.members(), [0, 3, 2, 4]);
    assert_near(wedge.slot(&3, Vec2::ZERO, Vec2::ZERO).unwrap().distance(at(-1.0, 1.0)), 0.0, 1e-5);
}
