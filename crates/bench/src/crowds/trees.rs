//! Behavior trees as objects: a shared `Box<dyn>` tree, `bhv` and `bonsai-bt`, all built from one description.

/// Makes the nodes of one library. All composites are reactive.
pub trait Builder<Row> {
    type Node;
    fn selector(children: Vec<Self::Node>) -> Self::Node;
    fn sequence(children: Vec<Self::Node>) -> Self::Node;
    fn check(test: impl Fn(&Row) -> bool + 'static) -> Self::Node;
    fn action(number: u16, keeps_running: bool) -> Self::Node;
}

pub mod boxed {
    //! One stateless tree that all agents share.

    use super::Builder;
    use crate::crowds::NO_ACTION;

    pub fn decider<Row>(root: Box<dyn Node<Row>>) -> impl FnMut(usize, &Row) -> u16 {
        move |_, row| {
            let mut chosen = NO_ACTION;
            root.tick(row, &mut chosen);
            chosen
        }
    }

    #[derive(Clone, Copy, PartialEq)]
    pub enum Status {
        Success,
        Failure,
        Running,
    }

    pub trait Node<Row> {
        fn tick(&self, row: &Row, chosen: &mut u16) -> Status;
    }

    impl<Row, F: Fn(&Row, &mut u16) -> Status> Node<Row> for F {
        fn tick(&self, row: &Row, chosen: &mut u16) -> Status {
            self(row, chosen)
        }
    }

    pub struct Boxed;

    fn composite<Row: 'static>(children: Vec<Box<dyn Node<Row>>>, go_on: Status) -> Box<dyn Node<Row>> {
        Box::new(move |row: &Row, chosen: &mut u16| {
            children.iter().map(|child| child.tick(row, chosen)).find(|&status| status != go_on).unwrap_or(go_on)
        })
    }

    impl<Row: 'static> Builder<Row> for Boxed {
        type Node = Box<dyn Node<Row>>;

        fn selector(children: Vec<Self::Node>) -> Self::Node {
            composite(children, Status::Failure)
        }

        fn sequence(children: Vec<Self::Node>) -> Self::Node {
            composite(children, Status::Success)
        }

        fn check(test: impl Fn(&Row) -> bool + 'static) -> Self::Node {
            Box::new(move |row: &Row, _: &mut u16| if test(row) { Status::Success } else { Status::Failure })
        }

        fn action(number: u16, keeps_running: bool) -> Self::Node {
            Box::new(move |_: &Row, chosen: &mut u16| {
                *chosen = number;
                if keeps_running { Status::Running } else { Status::Success }
            })
        }
    }
}

#[cfg(feature = "peers")]
pub mod bhv {
    //! `bhv` keeps a running child's place in the tree, so a tree can be shared only if every action ends at once.

    use ::bhv::{Bhv, Sel, Seq};

    use super::Builder;
    use crate::crowds::NO_ACTION;

    /// The inputs and the chosen action.
    type Node<Row> = Box<dyn Bhv<Context = (Row, u16)>>;

    pub fn decider<Row: Copy>(mut root: Node<Row>) -> impl FnMut(usize, &Row) -> u16 {
        move |_, row| {
            let mut context = (*row, NO_ACTION);
            root.update(&mut context);
            context.1
        }
    }

    pub struct Shared;

    impl<Row: 'static> Builder<Row> for Shared {
        type Node = Node<Row>;

        fn selector(children: Vec<Self::Node>) -> Self::Node {
            Box::new(Sel::with_nodes(children))
        }

        fn sequence(children: Vec<Self::Node>) -> Self::Node {
            Box::new(Seq::with_nodes(children))
        }

        fn check(test: impl Fn(&Row) -> bool + 'static) -> Self::Node {
            Box::new(::bhv::cond(move |context: &(Row, u16)| test(&context.0)))
        }

        fn action(number: u16, _: bool) -> Self::Node {
            Box::new(::bhv::action(move |context: &mut (Row, u16)| context.1 = number))
        }
    }
}

#[cfg(feature = "peers")]
pub mod bonsai {
    //! `bonsai-bt` takes a tree for each agent.

    use bonsai_bt::{BT, Behavior, Event, Status, UpdateArgs};

    use super::Builder;
    use crate::crowds::NO_ACTION;

    /// Cheap to copy, as the library copies a subtree whenever it enters one.
    #[derive(Clone)]
    pub enum Leaf<Row: 'static> {
        Check(&'static dyn Fn(&Row) -> bool),
        Action(u16, Status),
    }

    pub fn decider<Row: Clone>(root: Behavior<Leaf<Row>>, agents: usize) -> impl FnMut(usize, &Row) -> u16 {
        let mut trees = vec![BT::new(root, ()); agents];
        let update: Event = UpdateArgs { dt: 1.0 / 60.0 }.into();
        move |agent, row| {
            let (tree, mut chosen) = (&mut trees[agent], NO_ACTION);
            tree.tick(&update, &mut |arguments, _| match *arguments.action {
                Leaf::Check(test) => (if test(row) { Status::Success } else { Status::Failure }, arguments.dt),
                Leaf::Action(number, status) => {
                    chosen = number;
                    (status, 0.0)
                }
            });
            if tree.is_finished() {
                tree.reset_bt();
            }
            chosen
        }
    }

    pub struct Bonsai;

    impl<Row: 'static> Builder<Row> for Bonsai {
        type Node = Behavior<Leaf<Row>>;

        fn selector(children: Vec<Self::Node>) -> Self::Node {
            Behavior::Select(children).memory(false)
        }

        fn sequence(children: Vec<Self::Node>) -> Self::Node {
            Behavior::Sequence(children).memory(false)
        }

        fn check(test: impl Fn(&Row) -> bool + 'static) -> Self::Node {
            Behavior::Action(Leaf::Check(Box::leak(Box::new(test))))
        }

        fn action(number: u16, keeps_running: bool) -> Self::Node {
            Behavior::Action(Leaf::Action(number, if keeps_running { Status::Running } else { Status::Success }))
        }
    }
}
