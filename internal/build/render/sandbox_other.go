//go:build !linux

package render

// confineInKernel does nothing where the kernel has no filter that a process can put on itself.
func confineInKernel() {}
