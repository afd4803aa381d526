// The generators of the committed assembly. They are a module of their own so
// that avo stays out of users' module graph.
module github.com/pbnb/pbnb/.ci/asm

go 1.26.0

require github.com/mmcloughlin/avo v0.6.0

require (
	golang.org/x/mod v0.42.0 // indirect
	golang.org/x/sync v0.24.0 // indirect
	golang.org/x/tools v0.52.0 // indirect
)
