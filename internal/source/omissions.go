package source

// omission is an entry of a delivery that is not among its files, such as a link or a submodule. It is followed or
// refused only where it matters, since the repositories of real projects have some in folders that nobody installs.
type omission struct {
	name string
	// target is where a link leads, from its folder. It is empty for anything else.
	target  string
	refusal func() error
}

type omissions []omission

// refusal returns that of the first omission, or nil if there is none.
func (all omissions) refusal() error {
	if len(all) == 0 {
		return nil
	}
	return all[0].refusal()
}

func (all omissions) size() (size int) {
	const overhead = 64
	for _, o := range all {
		size += overhead + len(o.name) + len(o.target)
	}
	return size
}
