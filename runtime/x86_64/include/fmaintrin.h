/* The intrinsics that multiply and add with one rounding. */
#ifndef _FMAINTRIN_H_INCLUDED
#define _FMAINTRIN_H_INCLUDED

#include <avxintrin.h>

#define __FMA(vector, name) __builtin_instruction(vector(vector, vector, vector), name, "fma")

#define _mm_fmadd_ps __FMA(__m128, "vfmadd213ps")
#define _mm_fmadd_pd __FMA(__m128d, "vfmadd213pd")
#define _mm256_fmadd_ps __FMA(__m256, "vfmadd213ps")
#define _mm256_fmadd_pd __FMA(__m256d, "vfmadd213pd")
#define _mm_fmadd_ss __FMA(__m128, "vfmadd213ss")
#define _mm_fmadd_sd __FMA(__m128d, "vfmadd213sd")
#define _mm_fmsub_ps __FMA(__m128, "vfmsub213ps")
#define _mm_fmsub_pd __FMA(__m128d, "vfmsub213pd")
#define _mm256_fmsub_ps __FMA(__m256, "vfmsub213ps")
#define _mm256_fmsub_pd __FMA(__m256d, "vfmsub213pd")
#define _mm_fmsub_ss __FMA(__m128, "vfmsub213ss")
#define _mm_fmsub_sd __FMA(__m128d, "vfmsub213sd")
#define _mm_fnmadd_ps __FMA(__m128, "vfnmadd213ps")
#define _mm_fnmadd_pd __FMA(__m128d, "vfnmadd213pd")
#define _mm256_fnmadd_ps __FMA(__m256, "vfnmadd213ps")
#define _mm256_fnmadd_pd __FMA(__m256d, "vfnmadd213pd")
#define _mm_fnmadd_ss __FMA(__m128, "vfnmadd213ss")
#define _mm_fnmadd_sd __FMA(__m128d, "vfnmadd213sd")
#define _mm_fnmsub_ps __FMA(__m128, "vfnmsub213ps")
#define _mm_fnmsub_pd __FMA(__m128d, "vfnmsub213pd")
#define _mm256_fnmsub_ps __FMA(__m256, "vfnmsub213ps")
#define _mm256_fnmsub_pd __FMA(__m256d, "vfnmsub213pd")
#define _mm_fnmsub_ss __FMA(__m128, "vfnmsub213ss")
#define _mm_fnmsub_sd __FMA(__m128d, "vfnmsub213sd")
#define _mm_fmaddsub_ps __FMA(__m128, "vfmaddsub213ps")
#define _mm_fmaddsub_pd __FMA(__m128d, "vfmaddsub213pd")
#define _mm256_fmaddsub_ps __FMA(__m256, "vfmaddsub213ps")
#define _mm256_fmaddsub_pd __FMA(__m256d, "vfmaddsub213pd")
#define _mm_fmsubadd_ps __FMA(__m128, "vfmsubadd213ps")
#define _mm_fmsubadd_pd __FMA(__m128d, "vfmsubadd213pd")
#define _mm256_fmsubadd_ps __FMA(__m256, "vfmsubadd213ps")
#define _mm256_fmsubadd_pd __FMA(__m256d, "vfmsubadd213pd")

#endif
