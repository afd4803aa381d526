//go:build !(amd64 || arm64) || purego

package kernel

func (s *strip[T]) add() { stripPortable(s) }
