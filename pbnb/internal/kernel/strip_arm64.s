//go:build !purego

#include "textflag.h"

// Go's assembler lacks the multiply-add by one element, d += n · m[0]. Its
// operands here are the numbers of vector registers.
#define SINGLE 0x4f801000
#define DOUBLE 0x4fc01000
#define FMLA0(precision, m, n, d) WORD $(precision | (m)<<16 | (n)<<5 | (d))

// A tile is six rows of 64 bytes. Row i has its sums in V(4i) to V(4i+3).
// R0 to R8 hold the arguments in order, and R9 to R14 point to the rows of a.
#define ARGUMENTS(shift) \
	MOVD c+0(FP), R0 \
	MOVD a+8(FP), R1 \
	MOVD b+16(FP), R2 \
	MOVD cRows+24(FP), R3 \
	MOVD aRows+32(FP), R4 \
	MOVD aCols+40(FP), R5 \
	MOVD bRows+48(FP), R6 \
	MOVD depth+56(FP), R7 \
	MOVD tiles+64(FP), R8 \
	ROW(R1, R4, 0, shift, R9) \
	ROW(R1, R4, 1, shift, R10) \
	ROW(R1, R4, 2, shift, R11) \
	ROW(R1, R4, 3, shift, R12) \
	ROW(R1, R4, 4, shift, R13) \
	ROW(R1, R4, 5, shift, R14)

#define ROW(matrix, rows, i, shift, to) \
	MOVD (8*i)(rows), to \
	ADD  to<<shift, matrix, to

#define LOAD(i, shift, A, B, C, D) \
	ROW(R0, R3, i, shift, R16) \
	VLD1 (R16), [A.B16, B.B16, C.B16, D.B16]

#define STORE(i, shift, A, B, C, D) \
	ROW(R0, R3, i, shift, R16) \
	VST1 [A.B16, B.B16, C.B16, D.B16], (R16)

#define EACH_ROW(MOVE, shift) \
	MOVE(0, shift, V0, V1, V2, V3) \
	MOVE(1, shift, V4, V5, V6, V7) \
	MOVE(2, shift, V8, V9, V10, V11) \
	MOVE(3, shift, V12, V13, V14, V15) \
	MOVE(4, shift, V16, V17, V18, V19) \
	MOVE(5, shift, V20, V21, V22, V23)

#define TERM(precision, MOVE, row, sums) \
	MOVE (row)(R17), F28 \
	FMLA0(precision, 28, 24, sums) \
	FMLA0(precision, 28, 25, sums+1) \
	FMLA0(precision, 28, 26, sums+2) \
	FMLA0(precision, 28, 27, sums+3)

#define STRIP(precision, MOVE, shift) \
	ARGUMENTS(shift) \
tile: \
	EACH_ROW(LOAD, shift) \
	MOVD $0, R15 \
term: \
	MOVD (R6)(R15<<3), R16 \
	ADD  R16<<shift, R2, R16 \
	VLD1 (R16), [V24.B16, V25.B16, V26.B16, V27.B16] \
	MOVD (R5)(R15<<3), R17 \
	LSL  $shift, R17 \
	TERM(precision, MOVE, R9, 0) \
	TERM(precision, MOVE, R10, 4) \
	TERM(precision, MOVE, R11, 8) \
	TERM(precision, MOVE, R12, 12) \
	TERM(precision, MOVE, R13, 16) \
	TERM(precision, MOVE, R14, 20) \
	ADD  $1, R15 \
	CMP  R7, R15 \
	BLT  term \
	EACH_ROW(STORE, shift) \
	ADD  $64, R0 \
	ADD  $64, R2 \
	SUBS $1, R8 \
	BNE  tile

TEXT ·strip32(SB), NOSPLIT, $0-72
	STRIP(SINGLE, FMOVS, 2)
	RET

TEXT ·strip64(SB), NOSPLIT, $0-72
	STRIP(DOUBLE, FMOVD, 3)
	RET
