package source

// ChartName returns the name of the chart that the artifact is, or nothing.
func (a *Artifact) ChartName() string {
	file, _ := readChartFile(tree(a.Files), ChartFile)
	return file.Name
}
