//! Loading packs, whole and damaged.

use etho_format::container::{Writer, seal};
use etho_runtime::{Crowd, ErrorKind, Pack, Spawn};

use super::{Log, pack_bytes};

const WALK: (&str, &str) = ("walk.ron", r#"(actions: ["walk"], root: Do("walk"))"#);
const FLY: (&str, &str) = ("fly.ron", r#"(actions: ["fly"], root: Do("fly"))"#);

#[test]
fn a_pack_holds_several_behaviors_whatever_the_order_of_their_files() {
    let bytes = pack_bytes(&[WALK, FLY]);
    assert_eq!(bytes, pack_bytes(&[FLY, WALK]));
    let mut crowd = Crowd::new(&Pack::load(&bytes).unwrap());
    for name in ["walk", "fly"] {
        let behavior = crowd.behavior(name).unwrap();
        crowd.spawn(behavior, &Spawn::new()).unwrap();
    }
    assert_eq!(Log::of_tick(&mut crowd, 0), ["none start walk", "none start fly"]);
}

#[test]
fn every_truncation_is_called_one() {
    let bytes = pack_bytes(&[WALK]);
    for length in 0..bytes.len() {
        let error = Pack::load(&bytes[..length]).unwrap_err();
        assert!(error.to_string().contains("truncated"), "{length}: {error}");
    }
}

#[test]
fn every_flipped_bit_is_refused() {
    let bytes = pack_bytes(&[WALK]);
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(Pack::load(&damaged).is_err(), "bit {bit}");
    }
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let mut bytes = pack_bytes(&[WALK]);
    bytes[8] = 2;
    seal(&mut bytes);
    let error = Pack::load(&bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NewerVersion);
    assert!(error.to_string().contains("format version 2"), "{error}");
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_required() {
    for required in [false, true] {
        let mut writer = Writer::new(etho_format::PACK);
        writer.section(*b"NEXT", required, |out| out.push(1));
        let (extra, mut bytes) = (writer.finish(), pack_bytes(&[WALK]));
        bytes.truncate(bytes.len() - 4);
        bytes.extend(&extra[20..]);
        seal(&mut bytes);
        assert_eq!(Pack::load(&bytes).is_err(), required);
    }
}

#[test]
fn the_verifier_refuses_a_backward_jump_and_a_register_out_of_range() {
    use etho_format::{Bit, Op};
    for op in [
        Op::Skip { lanes: Bit::NONE, when: Bit::NONE, target: 0 },
        Op::Merge { to: Bit(9999), lanes: Bit::ALL, when: Bit::ALL, invert: false },
        Op::Merge { to: Bit::NONE, lanes: Bit::ALL, when: Bit::ALL, invert: false },
    ] {
        let mut pack = etho_format::Pack::read(&pack_bytes(&[WALK])).unwrap();
        pack.behaviors[0].program.code[0] = op;
        let error = Pack::load(&pack.write()).unwrap_err().to_string();
        assert!(error.contains("in `walk`, at instruction 0"), "{error}");
    }
}

#[test]
fn code_that_raises_events_for_other_lanes_leaves_nothing_behind() {
    use etho_format::{Bit, Op};
    let source =
        r#"(events: ["e"], root: Machine(states: [(name: "a", enter: ["raise e"], transitions: [(on: "e")])]))"#;
    let mut pack = etho_format::Pack::read(&pack_bytes(&[("m.ron", source)])).unwrap();
    for op in &mut pack.behaviors[0].program.code {
        if let Op::Post { lanes, .. } = op {
            *lanes = Bit::ALL;
        }
    }
    let mut crowd = Crowd::new(&Pack::load(&pack.write()).unwrap());
    let (behavior, event) = (crowd.behavior("m").unwrap(), crowd.event("e", &[]).unwrap());
    let [first, second] = [(); 2].map(|()| crowd.spawn(behavior, &Spawn::new()).unwrap());
    crowd.sleep(second).unwrap();
    crowd.send(first, event, &[]).unwrap();
    crowd.tick(0, &mut ());
    crowd.wake(second).unwrap();
    crowd.tick(1, &mut ());
    assert_eq!(crowd.active_states(second).unwrap(), ["a"]);
}
