//go:build !purego

#include "textflag.h"

// Go's assembler lacks most arithmetic on vectors. The operands of these macros
// are the numbers of vector registers, with the destination last.
#define OP(code, m, n, d) WORD $(code | (m)<<16 | (n)<<5 | (d))
#define FADD(m, n, d)     OP(0x4e20d400, m, n, d) // d = n + m
#define FSUB(m, n, d)     OP(0x4ea0d400, m, n, d) // d = n − m
#define FMUL(m, n, d)     OP(0x6e20dc00, m, n, d) // d = n · m
#define FDIV(m, n, d)     OP(0x6e20fc00, m, n, d) // d = n / m
#define FMLA(m, n, d)     OP(0x4e20cc00, m, n, d) // d += n · m
#define FMLA0(m, n, d)    OP(0x4f801000, m, n, d) // d += n · m[0]
#define FMLA1(m, n, d)    OP(0x4fa01000, m, n, d) // d += n · m[1]
#define BIT(m, n, d)      OP(0x6ea01c00, m, n, d) // d takes n's bits where m has ones.
#define MOVE(n, d)        OP(0x4ea01c00, n, n, d) // d = n
#define ZERO(m, n, d)     OP(0x4f000400, 0, 0, d) // d = 0
#define FSQRT(n, d)       OP(0x6ea1f800, 0, n, d) // d = √n
#define SCVTF(n, d)       OP(0x4e21d800, 0, n, d) // d = float32(int32(n))
#define HALVE(n, d)       OP(0x4f3f0400, 0, n, d) // d = int32(n) >> 1
#define FADDP(n, d)       OP(0x7e30d800, 0, n, d) // d[0] = n[0] + n[1]

// One coordinate of a block fills eight registers. These move it to or from the
// eight that start at the number in their name, and advance the pointer.
#define LOAD(p, A, B, C, D)  VLD1.P 64(p), [A.S4, B.S4, C.S4, D.S4]
#define STORE(p, A, B, C, D) VST1.P [A.S4, B.S4, C.S4, D.S4], 64(p)
#define AT0(DO, p)  DO(p, V0, V1, V2, V3); DO(p, V4, V5, V6, V7)
#define AT8(DO, p)  DO(p, V8, V9, V10, V11); DO(p, V12, V13, V14, V15)
#define AT16(DO, p) DO(p, V16, V17, V18, V19); DO(p, V20, V21, V22, V23)
#define AT24(DO, p) DO(p, V24, V25, V26, V27); DO(p, V28, V29, V30, V31)

// EACH applies an operation to whole coordinates, and EACH_BY to a coordinate
// and the one register m.
#define FOUR(DO, m, step, n, d) DO(m, n, d); DO(m+step, n+1, d+1); DO(m+2*step, n+2, d+2); DO(m+3*step, n+3, d+3)
#define EACH(DO, m, n, d)       FOUR(DO, m, 1, n, d); FOUR(DO, m+4, 1, n+4, d+4)
#define EACH_BY(DO, m, n, d)    FOUR(DO, m, 0, n, d); FOUR(DO, m, 0, n+4, d+4)

// func mulAddVector(dst, base, x []Lanes, t []float32)
TEXT ·mulAddVector(SB), NOSPLIT, $0-96
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD base_base+24(FP), R2
	MOVD t_base+72(FP), R3
	MOVD $0, R4

rows:
	AT0(LOAD, R2)
	AT8(LOAD, R2)
	MOVD x_base+48(FP), R5
	ADD  $2, R4
	MOVD R4, R6

columns:
	FMOVD.P 8(R3), F24
	AT16(LOAD, R5)
	EACH_BY(FMLA0, 24, 16, 0)
	EACH_BY(FMLA1, 24, 16, 8)
	SUBS    $1, R6
	BGT     columns
	AT0(STORE, R0)
	AT8(STORE, R0)
	CMP     R1, R4
	BLT     rows
	RET

// func standardiseVector(dst, x []Lanes, centre, scale []float32)
TEXT ·standardiseVector(SB), NOSPLIT, $0-96
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD x_base+24(FP), R2
	MOVD centre_base+48(FP), R3
	MOVD scale_base+72(FP), R4

coordinates:
	AT0(LOAD, R2)
	VLD1R.P 4(R3), [V8.S4]
	VLD1R.P 4(R4), [V9.S4]
	EACH_BY(FSUB, 8, 0, 0)
	EACH_BY(FMUL, 9, 0, 0)
	AT0(STORE, R0)
	SUBS    $1, R1
	BGT     coordinates
	RET

// func mixVector(dst, x, y []Lanes, a, b *Lanes)
TEXT ·mixVector(SB), NOSPLIT, $0-88
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD x_base+24(FP), R2
	MOVD y_base+48(FP), R3
	MOVD a+72(FP), R4
	MOVD b+80(FP), R5
	AT16(LOAD, R4)
	AT24(LOAD, R5)

coordinates:
	AT0(LOAD, R2)
	AT8(LOAD, R3)
	EACH(FMUL, 16, 0, 0)
	EACH(FMLA, 24, 8, 0)
	AT0(STORE, R0)
	SUBS $1, R1
	BGT  coordinates
	RET

// func sumSquaresVector(dst *Lanes, x []Lanes)
TEXT ·sumSquaresVector(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD x_base+8(FP), R1
	MOVD x_len+16(FP), R2
	EACH(ZERO, 0, 0, 0)

coordinates:
	AT8(LOAD, R1)
	EACH(FMLA, 8, 8, 0)
	SUBS $1, R2
	BGT  coordinates
	AT0(STORE, R0)
	RET

// func takeVector(dst, x []Lanes, chosen *Mask)
TEXT ·takeVector(SB), NOSPLIT, $0-56
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD x_base+24(FP), R2
	MOVD chosen+48(FP), R3
	MOVD R0, R4
	AT16(LOAD, R3)

coordinates:
	AT0(LOAD, R4)
	AT8(LOAD, R2)
	EACH(BIT, 16, 8, 0)
	AT0(STORE, R0)
	SUBS $1, R1
	BGT  coordinates
	RET

// func dotsVector(dst []float32, w, x []Lanes, blocks, wStride, stride int)
TEXT ·dotsVector(SB), NOSPLIT, $0-96
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD x_base+48(FP), R2
	MOVD stride+88(FP), R3
	MOVD wStride+80(FP), R7
	SUB  $1, R3 // A load has already advanced by one.
	SUB  $1, R7

coordinates:
	MOVD w_base+24(FP), R4
	MOVD blocks+72(FP), R5
	MOVD R2, R6
	EACH(ZERO, 0, 0, 0)

block:
	AT8(LOAD, R4)
	AT16(LOAD, R6)
	EACH(FMLA, 16, 8, 0)
	ADD  R7<<7, R4
	ADD  R3<<7, R6
	SUBS $1, R5
	BGT  block

	// Fold the 32 sums in half, five times.
	FOUR(FADD, 4, 1, 0, 0)
	FADD(2, 0, 0)
	FADD(3, 1, 1)
	FADD(1, 0, 0)
	VEXT    $8, V0.B16, V0.B16, V1.B16
	FADD(1, 0, 0)
	FADDP(0, 0)
	FMOVS.P F0, 4(R0)
	ADD     $128, R2
	SUBS    $1, R1
	BGT     coordinates
	RET

#define SPLAT(bits, V) MOVW $bits, R7; VDUP R7, V.S4

// NEXT advances the four xoshiro128++ generators in V0 to V3.
#define NEXT(out) \
	VADD  V0.S4, V3.S4, V9.S4 \
	VSHL  $7, V9.S4, out.S4 \
	VSRI  $25, V9.S4, out.S4 \
	VADD  V0.S4, out.S4, out.S4 \
	VSHL  $9, V1.S4, V8.S4 \
	VEOR  V0.B16, V2.B16, V2.B16 \
	VEOR  V1.B16, V3.B16, V9.B16 \
	VEOR  V2.B16, V1.B16, V1.B16 \
	VEOR  V9.B16, V0.B16, V0.B16 \
	VEOR  V8.B16, V2.B16, V2.B16 \
	VSHL  $11, V9.S4, V3.S4 \
	VSRI  $21, V9.S4, V3.S4

// HORNER sets to = c + sum·x.
#define HORNER(c, sum, x, to) MOVE(c, to); FMLA(x, sum, to)

// func normalsVector(dst []Lanes, s *Streams)
TEXT ·normalsVector(SB), NOSPLIT, $0-32
	MOVD dst_base+0(FP), R0
	MOVD s+24(FP), R1
	MOVD $8, R2
	SPLAT(1, V10)
	SPLAT(31, V11)
	SPLAT(0x007fffff, V12)
	SPLAT(0x3f3504f3, V13) // √½
	SPLAT(0x3f800000, V14) // 1
	SPLAT(0xbfb17218, V15) // −2 ln 2
	SPLAT(0xbf124925, V16) // −4/7
	SPLAT(0xbf4ccccd, V17) // −4/5
	SPLAT(0xbfaaaaab, V18) // −4/3
	SPLAT(0xc0800000, V19) // −4
	SPLAT(0x30c90fdb, V20) // π/2³¹
	SPLAT(0xb2d7322b, V21) // −1/11!
	SPLAT(0x3638ef1d, V22) // 1/9!
	SPLAT(0xb9500d01, V23) // −1/7!
	SPLAT(0x3c088889, V24) // 1/5!
	SPLAT(0xbe2aaaab, V25) // −1/3!
	SPLAT(0x310f76c7, V26) // 1/12!
	SPLAT(0xb493f27e, V27) // −1/10!
	SPLAT(0x37d00d01, V28) // 1/8!
	SPLAT(0xbab60b61, V29) // −1/6!
	SPLAT(0x3d2aaaab, V30) // 1/4!
	SPLAT(0xbf000000, V31) // −1/2!

lanes:
	FMOVQ (R1), F0
	FMOVQ 128(R1), F1
	FMOVQ 256(R1), F2
	FMOVQ 384(R1), F3
	MOVD  R0, R3
	MOVD  dst_len+8(FP), R4

pairs:
	// The radius, in V4.
	NEXT(V4)
	VUSHR $1, V4.S4, V4.S4
	VORR  V10.B16, V4.B16, V4.B16
	SCVTF(4, 4)
	VSUB  V13.S4, V4.S4, V4.S4
	VUSHR $23, V4.S4, V5.S4
	VSUB  V11.S4, V5.S4, V5.S4
	SCVTF(5, 5)                   // e
	VAND  V12.B16, V4.B16, V4.B16
	VADD  V13.S4, V4.S4, V4.S4    // m
	FSUB(14, 4, 6)
	FADD(14, 4, 4)
	FDIV(4, 6, 6)                 // t
	FMUL(6, 6, 7)
	HORNER(17, 16, 7, 8)
	HORNER(18, 8, 7, 9)
	HORNER(19, 9, 7, 8)
	FMUL(6, 8, 4)
	FMLA(15, 5, 4)
	FSQRT(4, 4)

	// The half plane, and the angle in V5.
	NEXT(V5)
	VSHL $31, V5.S4, V6.S4
	VEOR V6.B16, V4.B16, V4.B16
	HALVE(5, 5)
	SCVTF(5, 5)
	FMUL(20, 5, 5)
	FMUL(5, 5, 6)

	// Its cosine.
	HORNER(27, 26, 6, 8)
	HORNER(28, 8, 6, 9)
	HORNER(29, 9, 6, 8)
	HORNER(30, 8, 6, 9)
	HORNER(31, 9, 6, 8)
	HORNER(14, 8, 6, 9)
	FMUL(4, 9, 9)
	FMOVQ F9, (R3)

	// Its sine.
	HORNER(22, 21, 6, 8)
	HORNER(23, 8, 6, 9)
	HORNER(24, 9, 6, 8)
	HORNER(25, 8, 6, 9)
	HORNER(14, 9, 6, 8)
	FMUL(5, 8, 8)
	FMUL(4, 8, 8)
	FMOVQ F8, 128(R3)

	ADD  $256, R3
	SUBS $2, R4
	BGT  pairs

	FMOVQ F0, (R1)
	FMOVQ F1, 128(R1)
	FMOVQ F2, 256(R1)
	FMOVQ F3, 384(R1)
	ADD   $16, R0
	ADD   $16, R1
	SUBS  $1, R2
	BGT   lanes
	RET
