//go:build !(amd64 || arm64) || purego

package gemm

func (s *strip[T]) add() { stripPortable(s) }
