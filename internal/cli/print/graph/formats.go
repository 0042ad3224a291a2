package graph

import (
	"fmt"
	"strings"
)

var (
	mermaidText = strings.NewReplacer(`"`, "#quot;", "#", "#35;", "<", "#lt;", ">", "#gt;", "`", "#96;", "\n", " ")
	dotText     = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", " ")
)

// Mermaid writes a flowchart.
func (g *Graph) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	for i, phase := range g.Phases {
		fmt.Fprintf(&out, "  subgraph p%d[\"phase %s\"]\n", i, mermaidText.Replace(phase.Name))
		for _, nodes := range phase.groups() {
			indent := "    "
			if g.objects {
				fmt.Fprintf(&out, "    subgraph g%s[\"%s\"]\n", nodes[0].ID, mermaidText.Replace(nodes[0].Component))
				indent += "  "
			}
			for _, node := range nodes {
				fmt.Fprintf(&out, "%s%s[\"%s\"]\n", indent, node.ID, mermaidText.Replace(node.Label))
			}
			if g.objects {
				out.WriteString("    end\n")
			}
		}
		out.WriteString("  end\n")
	}
	for i := 1; i < len(g.Phases); i++ {
		fmt.Fprintf(&out, "  p%d ==> p%d\n", i-1, i)
	}
	for _, edge := range g.Edges {
		fmt.Fprintf(&out, "  %s -->|%s| %s\n", edge.From, edge.label(), edge.To)
	}
	return out.String()
}

// DOT writes a graph for Graphviz.
func (g *Graph) DOT() string {
	var out strings.Builder
	fmt.Fprintf(&out, "digraph \"%s\" {\n  rankdir=LR;\n  compound=true;\n  node [shape=box];\n",
		dotText.Replace(g.Bundle))
	previous := -1
	for i, phase := range g.Phases {
		if len(phase.Nodes) == 0 {
			continue
		}
		fmt.Fprintf(&out, "  subgraph cluster_p%d {\n    label=\"phase %s\";\n", i, dotText.Replace(phase.Name))
		for _, nodes := range phase.groups() {
			indent := "    "
			if g.objects {
				fmt.Fprintf(&out, "    subgraph cluster_g%s {\n      label=\"%s\";\n",
					nodes[0].ID, dotText.Replace(nodes[0].Component))
				indent += "  "
			}
			for _, node := range nodes {
				fmt.Fprintf(&out, "%s%s [label=\"%s\"];\n", indent, node.ID, dotText.Replace(node.Label))
			}
			if g.objects {
				out.WriteString("    }\n")
			}
		}
		out.WriteString("  }\n")
		if previous >= 0 { // An edge joins clusters only by way of a node of each.
			fmt.Fprintf(&out, "  %s -> %s [ltail=cluster_p%d, lhead=cluster_p%d, style=bold];\n",
				g.Phases[previous].Nodes[0].ID, phase.Nodes[0].ID, previous, i)
		}
		previous = i
	}
	for _, edge := range g.Edges {
		fmt.Fprintf(&out, "  %s -> %s [label=\"%s\"];\n", edge.From, edge.To, edge.label())
	}
	out.WriteString("}\n")
	return out.String()
}
