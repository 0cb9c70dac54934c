//! Puts the nodes and labels of a graph without cycles in layers, and gives each its place across its layer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

/// dagre's time grows faster than the square of the size, so larger graphs are put in one column.
const MOST_FOR_DAGRE: usize = 160;
/// Between two nodes, and between two lines.
const NODE_GAP: f32 = 24.0;
const LINE_GAP: f32 = 12.0;

/// An edge from an earlier node to a later one.
pub struct Arc {
    pub upper: usize,
    pub lower: usize,
    /// The width of its label.
    pub width: f32,
}

pub struct Layers {
    /// The layer and centre of each node.
    pub nodes: Vec<(usize, f32)>,
    pub routes: Vec<Route>,
}

/// The way of an edge through the layers between its ends. There is at least one.
pub struct Route {
    /// The first and last layer of each upright stretch, and its place.
    pub stretches: Vec<(usize, usize, f32)>,
    /// The stretch that has the label, in its first layer.
    pub label: usize,
}

/// `widths` are those of the nodes. Their `ranks`, and the order of `arcs`, break ties from left to right.
pub fn layers(widths: &[f32], ranks: &[usize], arcs: &[Arc]) -> Layers {
    let is_small = widths.len() + arcs.len() <= MOST_FOR_DAGRE;
    is_small.then(|| by_dagre(widths, ranks, arcs)).flatten().unwrap_or_else(|| in_a_column(widths, arcs))
}

fn by_dagre(widths: &[f32], ranks: &[usize], arcs: &[Arc]) -> Option<Layers> {
    let name = |index: usize| format!("n{index:03}");
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
    let mut by_rank: Vec<usize> = (0..widths.len()).collect();
    by_rank.sort_by_key(|&index| ranks[index]);
    for index in by_rank {
        graph.set_node(
            name(index),
            Some(NodeLabel { width: widths[index].into(), height: 1.0, ..NodeLabel::default() }),
        );
    }
    for (index, arc) in arcs.iter().enumerate() {
        let width = f64::from(arc.width.max(1.0));
        let label = EdgeLabel { width, height: 1.0, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        graph.set_edge(name(arc.upper), name(arc.lower), Some(label), Some(&name(index)));
    }
    let (nodesep, edgesep) = (NODE_GAP.into(), LINE_GAP.into());
    dagre::layout(&mut graph, Some(LayoutOptions { nodesep, edgesep, tie_keep_first: true, ..Default::default() }));
    let node = |index| {
        let node = graph.node(&name(index))?;
        Some((usize::try_from(node.rank?).ok()?, node.x? as f32))
    };
    let nodes: Vec<(usize, f32)> = (0..widths.len()).map(node).collect::<Option<_>>()?;
    let route = |(index, arc): (usize, &Arc)| {
        let edge = graph.edge(&name(arc.upper), &name(arc.lower), Some(&name(index)))?;
        // The first and last points are on the nodes, and there is one for each layer between.
        let between = edge.points.get(1..edge.points.len().checked_sub(1)?)?;
        let label = between.iter().position(|point| Some(point.y) == edge.y)?;
        let layers = nodes[arc.upper].0 + 1..nodes[arc.lower].0;
        let stretches = layers.clone().zip(between).map(|(layer, point)| (layer, layer, point.x as f32)).collect();
        (layers.len() == between.len()).then_some(Route { stretches, label })
    };
    let routes = arcs.iter().enumerate().map(route).collect::<Option<_>>()?;
    Some(Layers { nodes, routes })
}

/// Each node has a layer, with the labels of its edges in the next. Long edges run in lanes on the left.
fn in_a_column(widths: &[f32], arcs: &[Arc]) -> Layers {
    let mut by_upper: Vec<usize> = (0..arcs.len()).collect();
    by_upper.sort_by_key(|&index| arcs[index].upper);
    let mut routes: Vec<Route> = arcs.iter().map(|_| Route { stretches: Vec::new(), label: 0 }).collect();
    let mut taken = vec![0.0; widths.len()];
    // Each lane with the node from which on it is free.
    let mut lanes: BinaryHeap<Reverse<(usize, usize)>> = BinaryHeap::new();
    for index in by_upper {
        let Arc { upper, lower, width } = arcs[index];
        routes[index].stretches.push((2 * upper + 1, 2 * upper + 1, taken[upper] + LINE_GAP + width / 2.0));
        taken[upper] += LINE_GAP + width;
        if lower > upper + 1 {
            let is_free = lanes.peek().is_some_and(|lane| lane.0.0 <= upper);
            let fresh = lanes.len();
            let lane = is_free.then(|| lanes.pop()).flatten().map_or(fresh, |lane| lane.0.1);
            lanes.push(Reverse((lower, lane)));
            routes[index].stretches.push((2 * upper + 2, 2 * lower - 1, -NODE_GAP - lane as f32 * LINE_GAP / 2.0));
        }
    }
    Layers { nodes: widths.iter().enumerate().map(|(index, width)| (2 * index, width / 2.0)).collect(), routes }
}
