//go:build !purego

#include "textflag.h"

// Go's assembler lacks these instructions. Operands are the numbers of vector
// registers, with the destination last.
#define OP(code, m, n, d) WORD $(code | (m)<<16 | (n)<<5 | (d))
#define FMLA0(m, n, d)    OP(0x4f801000, m, n, d) // d.4s += n.4s · m.s[0]
#define FCMGT(m, n, d)    OP(0x6ea0e400, m, n, d) // d.4s = n.4s > m.4s
#define FABS(n, d)        OP(0x4ea0f800, 0, n, d) // d.4s = |n.4s|
#define FADD2(m, n, d)    OP(0x4e60d400, m, n, d) // d.2d = n.2d + m.2d
#define NEGATIVE2(n, d)   OP(0x4ee0a800, 0, n, d) // d.2d = n.2d < 0, as integers

// A tile is six items by 16 lanes. Item r has its margins in V(4r) to V(4r+3).
#define start  R0
#define lanes  R1
#define items  R2
#define end    R3 // The bytes that q coordinates take.
#define list   R4
#define left   R5
#define j      R6 // Counts from −end up to 0, which saves a comparison.
#define x      R7
#define unseen R14 // The lanes still to do.
#define sums   R15

// ITEM points to where an item's coordinates end.
#define ITEM(r, item) \
	MOVWU (4*r)(list), item \
	ADD   item<<2, items, item

#define BEGIN_TILE \
	ITEM(0, R8) \
	ITEM(1, R9) \
	ITEM(2, R10) \
	ITEM(3, R11) \
	ITEM(4, R12) \
	ITEM(5, R13) \
	VLD1 (start), [V0.S4, V1.S4, V2.S4, V3.S4] \
	VLD1 (start), [V4.S4, V5.S4, V6.S4, V7.S4] \
	VLD1 (start), [V8.S4, V9.S4, V10.S4, V11.S4] \
	VLD1 (start), [V12.S4, V13.S4, V14.S4, V15.S4] \
	VLD1 (start), [V16.S4, V17.S4, V18.S4, V19.S4] \
	VLD1 (start), [V20.S4, V21.S4, V22.S4, V23.S4] \
	MOVD lanes, x \
	NEG  end, j

#define TERM(item, F, f, margins) \
	FMOVS (item)(j), F \
	FMLA0(f, 24, margins) \
	FMLA0(f, 25, margins+1) \
	FMLA0(f, 26, margins+2) \
	FMLA0(f, 27, margins+3)

// COORDINATE adds one coordinate's terms, and sets the flags to zero at the last.
#define COORDINATE \
	FLDPQ (x), (F24, F25) \
	FLDPQ 32(x), (F26, F27) \
	ADD   $128, x \
	TERM(R8, F28, 28, 0) \
	TERM(R9, F29, 29, 4) \
	TERM(R10, F30, 30, 8) \
	TERM(R11, F31, 31, 12) \
	TERM(R12, F28, 28, 16) \
	TERM(R13, F29, 29, 20) \
	ADDS  $128, j

// NEXT_HALF moves on by 16 lanes, and sets the flags to "greater" if any are left.
#define NEXT_HALF \
	ADD  $64, start \
	ADD  $64, lanes \
	ADD  $64, sums \
	SUBS $16, unseen

// ADD_IF_ABOVE adds the cost V29 to total where the margin exceeds V28.
#define ADD_IF_ABOVE(margin, total) \
	FCMGT(28, margin, 30) \
	VAND V29.B16, V30.B16, V30.B16 \
	VADD V30.S4, total, total

#define COST(item, margins) \
	VLD1R (item), [V28.S4] \
	ADD   $128, item \
	VLD1R (item), [V29.S4] \
	ADD_IF_ABOVE(margins, V24.S4) \
	ADD_IF_ABOVE(margins+1, V25.S4) \
	ADD_IF_ABOVE(margins+2, V26.S4) \
	ADD_IF_ABOVE(margins+3, V27.S4)

// func costsNEON(total *int32, from, block, rows *float32, places []uint32, q, particles int)
TEXT ·costsNEON(SB), NOSPLIT, $0-72
	MOVD total+0(FP), sums
	MOVD from+8(FP), start
	MOVD block+16(FP), lanes
	MOVD rows+24(FP), items
	MOVD q+56(FP), end
	LSL  $7, end
	ADD  end, items
	MOVD particles+64(FP), unseen

halves:
	MOVD places_base+32(FP), list
	MOVD places_len+40(FP), left

tiles:
	BEGIN_TILE

coordinates:
	COORDINATE
	BNE coordinates

	VLD1 (sums), [V24.S4, V25.S4, V26.S4, V27.S4]
	COST(R8, 0)
	COST(R9, 4)
	COST(R10, 8)
	COST(R11, 12)
	COST(R12, 16)
	COST(R13, 20)
	VST1 [V24.S4, V25.S4, V26.S4, V27.S4], (sums)
	ADD  $24, list
	SUBS $6, left
	BGT  tiles
	NEXT_HALF
	BGT  halves
	RET

#define closest R16
#define weights R17

// WEIGH adds one rule's weight to the even rows' sums V24 and the odd rows' V25,
// and lowers the closest margins V26. Taken as 64 bits, a pair of margins has the
// odd row's sign for its own, and the even row's at the bit that V31 holds.
#define WEIGH(margin, M) \
	VLD1R.P 8(x), [V27.D2] \
	VCMTST  V31.D2, M.D2, V28.D2 \
	NEGATIVE2(margin, 29) \
	VAND    V27.B16, V28.B16, V28.B16 \
	VAND    V27.B16, V29.B16, V29.B16 \
	FADD2(28, 24, 24) \
	FADD2(29, 25, 25) \
	FABS(margin, 30) \
	VUMIN   V30.S4, V26.S4, V26.S4

// VOTE counts the tile's six votes, in order, on its v-th four rows.
#define VOTE(v, M0, M1, M2, M3, M4, M5) \
	FMOVQ (16*v)(sums), F24 \
	FMOVQ (128+16*v)(sums), F25 \
	FMOVQ (16*v)(closest), F26 \
	MOVD  weights, x \
	WEIGH(v, M0) \
	WEIGH(v+4, M1) \
	WEIGH(v+8, M2) \
	WEIGH(v+12, M3) \
	WEIGH(v+16, M4) \
	WEIGH(v+20, M5) \
	FMOVQ F24, (16*v)(sums) \
	FMOVQ F25, (128+16*v)(sums) \
	FMOVQ F26, (16*v)(closest)

// func votesNEON(total *float64, least, from, block, rules *float32, places []uint32, weight *float64, q int)
TEXT ·votesNEON(SB), NOSPLIT, $0-80
	MOVD total+0(FP), sums
	MOVD least+8(FP), closest
	MOVD from+16(FP), start
	MOVD block+24(FP), lanes
	MOVD rules+32(FP), items
	MOVD q+72(FP), end
	LSL  $7, end
	ADD  end, items
	MOVD $32, unseen
	MOVD $0x80000000, R19

halves:
	MOVD places_base+40(FP), list
	MOVD places_len+48(FP), left
	MOVD weight+64(FP), weights

tiles:
	BEGIN_TILE

coordinates:
	COORDINATE
	BNE coordinates

	VDUP R19, V31.D2
	VOTE(0, V0, V4, V8, V12, V16, V20)
	VOTE(1, V1, V5, V9, V13, V17, V21)
	VOTE(2, V2, V6, V10, V14, V18, V22)
	VOTE(3, V3, V7, V11, V15, V19, V23)
	ADD  $48, weights
	ADD  $24, list
	SUBS $6, left
	BGT  tiles
	ADD  $64, closest
	NEXT_HALF
	BGT  halves
	RET
