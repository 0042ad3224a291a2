// Package graph draws the order of a bundle's rollout.
package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/order"
)

// Graph is a plan as nodes and edges. Its JSON is a published format.
type Graph struct {
	Bundle string  `json:"bundle"`
	Phases []Phase `json:"phases"`
	Edges  []Edge  `json:"edges"`

	objects bool
}

// Phase holds the nodes that are rolled out concurrently.
type Phase struct {
	Name  string `json:"name"`
	Nodes []Node `json:"nodes"`
}

// Node is a component, or one object of it.
type Node struct {
	ID        string `json:"id"`
	Component string `json:"component"`
	Label     string `json:"label"`
}

// Edge says that the node To needs the node From.
type Edge struct {
	From      string           `json:"from"`
	To        string           `json:"to"`
	Relations []order.Relation `json:"relations"`
}

// Components returns a graph with a node for each component.
func Components(bundle string, p *order.Plan) *Graph {
	g, ids := &Graph{Bundle: bundle}, map[string]string{}
	for _, phase := range p.Phases {
		drawn := Phase{Name: phase.Name}
		for _, c := range phase.Components {
			ids[c.Name] = fmt.Sprintf("c%d", len(ids))
			drawn.Nodes = append(drawn.Nodes,
				Node{ID: ids[c.Name], Component: c.Name, Label: strings.TrimSpace(c.Name + " " + c.ShownVersion())})
		}
		g.Phases = append(g.Phases, drawn)
	}
	g.link(p, func(step *order.Step) string { return ids[step.Component] })
	return g
}

// Objects returns a graph with a node for each object.
func Objects(bundle string, p *order.Plan) *Graph {
	g, ids := &Graph{Bundle: bundle, objects: true}, map[*order.Step]string{}
	for _, phase := range p.Phases {
		drawn := Phase{Name: phase.Name, Nodes: []Node{}}
		for _, c := range phase.Components {
			for _, step := range phase.Steps {
				if step.Component == c.Name && !step.Placeholder {
					ids[step] = fmt.Sprintf("o%d", len(ids))
					drawn.Nodes = append(drawn.Nodes, Node{ID: ids[step], Component: c.Name, Label: step.ID.String()})
				}
			}
		}
		g.Phases = append(g.Phases, drawn)
	}
	g.link(p, func(step *order.Step) string { return ids[step] })
	return g
}

// link merges the edges that join the same two nodes.
func (g *Graph) link(p *order.Plan, nodeOf func(*order.Step) string) {
	g.Edges = []Edge{}
	index := map[[2]string]int{}
	for _, edge := range p.Edges() {
		from, to := nodeOf(edge.From), nodeOf(edge.To)
		if from == to {
			continue
		}
		at, known := index[[2]string{from, to}]
		if !known {
			at, index[[2]string{from, to}] = len(g.Edges), len(g.Edges)
			g.Edges = append(g.Edges, Edge{From: from, To: to})
		}
		relations := slices.Values(append(g.Edges[at].Relations, edge.Relation))
		g.Edges[at].Relations = slices.Compact(slices.SortedFunc(relations, cmp.Compare))
	}
}

func (e Edge) label() string {
	words := make([]string, len(e.Relations))
	for i, relation := range e.Relations {
		words[i] = string(relation)
	}
	return strings.Join(words, ", ")
}

// groups splits a phase's nodes by component.
func (p Phase) groups() [][]Node {
	var groups [][]Node
	for i, node := range p.Nodes {
		if i == 0 || node.Component != p.Nodes[i-1].Component {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], node)
	}
	return groups
}
