// Written by fit.sollya. A series lists its coefficients from the lowest power.
#pragma once

#include "../real.h"

#if BITS == 32

/// ln 2, in two parts
static constant real ln2High = 0x1.62e4p-1;
static constant real ln2Low = 0x1.7f7d1cp-20;
/// log10 2, in two parts
static constant real log10Of2High = 0x1.344p-2;
static constant real log10Of2Low = 0x1.3509f8p-18;
/// What M_LOG10E lacks
static constant real log10OfELow = -0x1.5b235ep-27;
/// What M_1_PI lacks
static constant real oneOverPiLow = 0x1.b9391p-27;
/// pi / 2, in three parts
static constant real halfPi[] = {
    0x1.921fb4p0,
    0x1.4442dp-24,
    0x1.84698ap-48,
};
/// (e^x - 1) / x, to 2^-23
static constant real expSeries[] = {
    0x1.fffff6p-1, 0x1.fffdc4p-2, 0x1.555a7ap-3, 0x1.573ac6p-5, 0x1.0fa382p-7,
};
/// (2^x - 1) / x, to 2^-23
static constant real exp2Series[] = {
    0x1.62e42ap-1, 0x1.ebf9bap-3, 0x1.c6b69ap-5, 0x1.3ceafap-7, 0x1.5bfd72p-10,
};
/// (10^x - 1) / x, to 2^-28
static constant real exp10Series[] = {
    0x1.26bb1cp1, 0x1.535248p1, 0x1.046f9ap1, 0x1.2bdbdap0, 0x1.156bb4p-1, 0x1.a49828p-3,
};
/// (e^x - 1 - x) / x^2, to 2^-26
static constant real expm1Series[] = {
    0x1.fffffep-2, 0x1.5554bp-3, 0x1.555716p-5, 0x1.122798p-7, 0x1.6b736cp-10,
};
/// (sinh x - x) / x^3, in x^2, to 2^-26
static constant real sinhSeries[] = {
    0x1.5554bp-3,
    0x1.1227ap-7,
};
/// (cosh x - 1) / x^2, in x^2, to 2^-33
static constant real coshSeries[] = {
    0x1p-1,
    0x1.5554e4p-5,
    0x1.6d5152p-10,
};
/// 2 (atanh x - x) / x^3, in x^2, to 2^-30
static constant real logSeries[] = {
    0x1.55557ap-1,
    0x1.995ed6p-2,
    0x1.31e096p-2,
};
/// The same, to 2^-30
static constant real extendedLogSeries[] = {
    0x1.55557ap-1,
    0x1.995ed6p-2,
    0x1.31e096p-2,
};
/// (sin x - x) / x^3, in x^2, to 2^-27
static constant real sinSeries[] = {
    -0x1.555544p-3,
    0x1.1106bcp-7,
    -0x1.9916a8p-13,
};
/// (cos x - 1) / x^2, in x^2, to 2^-24
static constant real cosSeries[] = {
    -0x1.ffffacp-2,
    0x1.553d2ep-5,
    -0x1.641454p-10,
};
/// (sin(pi x) / x - 2) / (1/4 - x^2), in x^2, to 2^-26
static constant real sinpiSeries[] = {
    0x1.243f6ap2,
    -0x1.33e2bp1,
    0x1.285c76p-1,
    -0x1.3d4244p-4,
};
/// (asin x - x) / x^3, in x^2, to 2^-27
static constant real asinSeries[] = {
    0x1.5555c8p-3, 0x1.330206p-4, 0x1.747b72p-5, 0x1.8c415ap-6, 0x1.5959aap-5,
};
/// (atan x - x) / x^3, in x^2, to 2^-25
static constant real atanSeries[] = {
    -0x1.5554dcp-2, 0x1.9978eep-3, -0x1.230abp-3,  0x1.b4dfdcp-4,
    -0x1.3553f4p-4, 0x1.61f756p-5, -0x1.0c23fep-6, 0x1.7ec1c4p-9,
};
/// Where erf has reached 1
static constant real erfLimit = 0x1p2;
/// -ln(erfc x) / x, to 2^-23
static constant real erfExponentSeries[] = {
    0x1.20dd76p0,  0x1.45f23ap-1,  0x1.a540f4p-4,   -0x1.3e843p-6,
    0x1.b23c4p-12, 0x1.19380cp-10, -0x1.42d97ep-12, 0x1.ed8c1cp-16,
};
/// Where erfc has reached 0
static constant real erfcLimit = 0x1.5p3;
/// The a at which t is 0
static constant real erfcCentre = 0x1p1;
/// (1 + 2 a) e^(a^2) erfc a, in t, to 2^-25
static constant real erfcSeries[] = {
    0x1.46e80ep0,   -0x1.7bf61cp-4, -0x1.54080ap-3, 0x1.4ffc8ap-3,   -0x1.bc10a6p-5,
    -0x1.08371ep-7, 0x1.1b0a5ep-7,  0x1.5a2d02p-10, -0x1.436188p-10, -0x1.a88966p-12,
};
/// (1 / Gamma(1 + x) - 1) / x, to 2^-27
static constant real inverseGammaSeries[] = {
    0x1.2788dp-1,   -0x1.4fcf46p-1, -0x1.58183p-5, 0x1.55148ep-3,
    -0x1.598556p-5, -0x1.3c827ap-7, 0x1.d16822p-8, -0x1.12033cp-10,
};
/// Stirling's series times x, in 1 / x^2
static constant real stirlingSeries[] = {
    0x1.555556p-4,
    -0x1.6c16c2p-9,
};
/// (ln(2 pi) - 1) / 2
static constant real stirlingConstant = 0x1.acfe3ap-2;
/// (ln(1 + x) - x) / x^2, to 2^-24
static constant real logDirectSeries[] = {
    -0x1.fffffap-2, 0x1.5556f4p-2, -0x1.0004b2p-2, 0x1.98d2b8p-3,
    -0x1.53599p-3,  0x1.3181f6p-3, -0x1.251a28p-3, 0x1.660aa4p-4,
};
/// (tan(pi x) - pi x) / x^3, in x^2, to 2^-25
static constant real tanpiSeries[] = {
    0x1.4abac4p3, 0x1.46a8fep5, 0x1.40ca6ep7, 0x1.7aea92p9, 0x1.df465cp8, 0x1.cfdc56p14,
};
/// sin(pi x) / x, in x^2, to 2^-19
static constant real quickSinpiSeries[] = {
    0x1.921f9cp1,
    -0x1.4ab62p2,
    0x1.459468p1,
    -0x1.1de236p-1,
};
/// (cos(pi x) - 1) / x^2, in x^2, to 2^-24
static constant real quickCospiSeries[] = {
    -0x1.3bd3bp2,
    0x1.03bd9ep2,
    -0x1.5502d2p0,
    0x1.c2a53p-3,
};

#else

/// ln 2, in two parts
static constant real ln2High = 0x1.62e42fefa3p-1;
static constant real ln2Low = 0x1.3de6af278ece6p-42;
/// log10 2, in two parts
static constant real log10Of2High = 0x1.34413509f7p-2;
static constant real log10Of2Low = 0x1.3fde623e2566bp-43;
/// What M_LOG10E lacks
static constant real log10OfELow = 0x1.95355baaafad3p-57;
/// What M_1_PI lacks
static constant real oneOverPiLow = -0x1.6b01ec5417056p-56;
/// pi / 2, in three parts
static constant real halfPi[] = {
    0x1.921fb54442d18p0,
    0x1.1a62633145c06p-54,
    0x1.c1cd129024e09p-107,
};
/// (e^x - 1) / x, to 2^-57
static constant real expSeries[] = {
    0x1p0,
    0x1.000000000000cp-1,
    0x1.555555555551bp-3,
    0x1.555555554fe5fp-5,
    0x1.111111111f9fdp-7,
    0x1.6c16c185ec488p-10,
    0x1.a01a015593803p-13,
    0x1.a019960b18d9ap-16,
    0x1.71dec5fd168afp-19,
    0x1.28b0aa354271cp-22,
    0x1.ae14cac5a2d65p-26,
};
/// (2^x - 1) / x, to 2^-57
static constant real exp2Series[] = {
    0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a6p-3,  0x1.c6b08d704a12cp-5,  0x1.3b2ab6fb9fda6p-7,
    0x1.5d87fe789e968p-10, 0x1.4309130f6cc63p-13, 0x1.ffcbfc668ad56p-17, 0x1.62bfc6593ca29p-20,
    0x1.b52522ab893cep-24, 0x1.e61d43b076d3cp-28, 0x1.e9733a5f8b83ap-32,
};
/// (10^x - 1) / x, to 2^-57
static constant real exp10Series[] = {
    0x1.26bb1bbb55516p1,  0x1.53524c73cea76p1,   0x1.0470591de2b43p1,   0x1.2bd7609fd531fp0,
    0x1.1429ffd2216e8p-1, 0x1.a7ed70a102de9p-3,  0x1.16e4dee46fb4bp-4,  0x1.41165fb3d2674p-6,
    0x1.4899f6154c26ep-8, 0x1.2f7301ea4e1cfp-10, 0x1.f73a8077dacffp-13,
};
/// (e^x - 1 - x) / x^2, to 2^-55
static constant real expm1Series[] = {
    0x1.0000000000005p-1,  0x1.555555555553bp-3,  0x1.5555555552107p-5,  0x1.1111111118827p-7,
    0x1.6c16c17f311f2p-10, 0x1.a01a0177fb39ap-13, 0x1.a019a699b6619p-16, 0x1.71de80e51ef9dp-19,
    0x1.28a298393eda5p-22, 0x1.ae77d0203cd7fp-26,
};
/// (sinh x - x) / x^3, in x^2, to 2^-61
static constant real sinhSeries[] = {
    0x1.5555555555559p-3,  0x1.111111110f652p-7,  0x1.a01a01b0053f2p-13,
    0x1.71ddf80a06f04p-19, 0x1.af5f36d446a0ap-26,
};
/// (cosh x - 1) / x^2, in x^2, to 2^-58
static constant real coshSeries[] = {
    0x1.000000000000bp-1, 0x1.5555555550259p-5,  0x1.6c16c18542318p-10,
    0x1.a0199781434fp-16, 0x1.28af86d31b16bp-22,
};
/// 2 (atanh x - x) / x^3, in x^2, to 2^-59
static constant real logSeries[] = {
    0x1.5555555555592p-1, 0x1.999999997ff2bp-2, 0x1.24924941e082ap-2, 0x1.c71c521481016p-3,
    0x1.74663d045f9e1p-3, 0x1.39a1e2d9e1db5p-3, 0x1.2f041b9b27db2p-3,
};
/// The same, to 2^-66
static constant real extendedLogSeries[] = {
    0x1.5555555555555p-1, 0x1.9999999999d0dp-2, 0x1.2492492439e63p-2, 0x1.c71c724ae8c6cp-3,
    0x1.745ce1ef71f1bp-3, 0x1.3b201e2f4829cp-3, 0x1.0f67cb02b1ca3p-3, 0x1.0f095098a4f7bp-3,
};
/// (sin x - x) / x^3, in x^2, to 2^-57
static constant real sinSeries[] = {
    -0x1.5555555555548p-3, 0x1.111111110f76p-7,    -0x1.a01a019bf2b7ap-13,
    0x1.71de355fa46d5p-19, -0x1.ae5e54ffce7d4p-26, 0x1.5d8e6226d3873p-33,
};
/// (cos x - 1) / x^2, in x^2, to 2^-53
static constant real cosSeries[] = {
    -0x1.fffffffffff96p-2, 0x1.555555554f07p-5,    -0x1.6c16c16407c7dp-10,
    0x1.a019f81aa01cfp-16, -0x1.27df455579434p-22, 0x1.1b8b6b1d34f7ep-29,
};
/// (sin(pi x) / x - 2) / (1/4 - x^2), in x^2, to 2^-54
static constant real sinpiSeries[] = {
    0x1.243f6a8885a31p2,  -0x1.33e31eceb210dp1,   0x1.288a7a8a895afp-1,  -0x1.490a4b73b8a3fp-4,
    0x1.db7a44515480cp-8, -0x1.e3425f228875ap-12, 0x1.6c3eaf594a77cp-16, -0x1.9d01e11908cd4p-21,
};
/// (asin x - x) / x^3, in x^2, to 2^-55
static constant real asinSeries[] = {
    0x1.555555555539p-3,  0x1.333333336e80fp-4, 0x1.6db6db427a4f8p-5,  0x1.f1c72c38fb342p-6,
    0x1.6e89f440197a7p-6, 0x1.1c6be1a687738p-6, 0x1.c6fdc1aaa5332p-7,  0x1.8ec2fca60444ep-7,
    0x1.abcf5cd7c4303p-8, 0x1.3ff4a990b2acep-6, -0x1.09d32833a132cp-6, 0x1.056d6c813a1d3p-5,
};
/// (atan x - x) / x^3, in x^2, to 2^-54
static constant real atanSeries[] = {
    -0x1.555555555544cp-2,  0x1.999999998411p-3,   -0x1.2492491fa2135p-3,  0x1.c71c709e19f69p-4,
    -0x1.745d02310534dp-4,  0x1.3b12b2e8e29a4p-4,  -0x1.11089d02db77cp-4,  0x1.e178173592503p-5,
    -0x1.ad32ba4d4868ap-5,  0x1.7ee3f62aa1bbcp-5,  -0x1.4f4521c28c813p-5,  0x1.1715daf1a523p-5,
    -0x1.a726a8ea39ccbp-6,  0x1.162c3d5f71f9ap-6,  -0x1.2cf76b9261e9ap-7,  0x1.f96cc64c920d9p-9,
    -0x1.312a3e509f9c6p-10, 0x1.d3bb0fc975944p-13, -0x1.53e5c7efdf36ap-16,
};
/// Where erf has reached 1
static constant real erfLimit = 0x1.8p2;
/// -ln(erfc x) / x, to 2^-51
static constant real erfExponentSeries[] = {
    0x1.20dd750429b6cp0,    0x1.45f306dc9cc3dp-1,   0x1.a4f4e2a148892p-4,   -0x1.3966856e6444bp-6,
    -0x1.b6b76af772cf3p-13, 0x1.bca7454aa367bp-10,  -0x1.356cd89301f8dp-11, 0x1.b5560207213e7p-16,
    0x1.0c8e0b3c14801p-14,  -0x1.e44fb4be12854p-16, 0x1.25bbb34889665p-19,  0x1.1935cf2c3f245p-18,
    -0x1.89b8da904834cp-19, 0x1.3ab0511fea8ep-20,   -0x1.653dee31a86b5p-22, 0x1.2e3e4aaa8c21p-24,
    -0x1.7dbf955af2ef3p-27, 0x1.5edd2dcfca7c7p-30,  -0x1.bbed628e603d9p-34, 0x1.59997a797cbb3p-38,
    -0x1.f295fffe62493p-44,
};
/// Where erfc has reached 0
static constant real erfcLimit = 0x1.b8p4;
/// The a at which t is 0
static constant real erfcCentre = 0x1p2;
/// (1 + 2 a) e^(a^2) erfc a, in t, to 2^-54
static constant real erfcSeries[] = {
    0x1.3ba5916e9fd7fp0,    -0x1.1df1ad154a2a7p-3,  0x1.f7f5df66fb82p-7,    0x1.16ecefcfa6873p-4,
    -0x1.9ddb23c3dbb2p-4,   0x1.7fee004dea663p-4,   -0x1.0fb06dff69a69p-4,  0x1.3079edfab3416p-5,
    -0x1.096238527a68bp-6,  0x1.49c6719e08eb1p-8,   -0x1.8d4ac3a4fe58ap-11, -0x1.a1deb9c410582p-13,
    0x1.3be2ec99c6901p-13,  -0x1.995f1aed64d2fp-16, -0x1.78f557cdb58cfp-17, 0x1.7f25ea8e8ff7dp-18,
    0x1.50d78a9231a8ap-22,  -0x1.b8608cc188446p-21, 0x1.dadc25784e99p-25,   0x1.b43b38e03adc8p-24,
    -0x1.14f8e27294eeap-27, -0x1.2056e81e86575p-27,
};
/// (1 / Gamma(1 + x) - 1) / x, to 2^-57
static constant real inverseGammaSeries[] = {
    0x1.2788cfc6fb619p-1,  -0x1.4fcf4026afa26p-1,  -0x1.5815e8fa271bcp-5,  0x1.5512320b4336bp-3,
    -0x1.59af103c2ea8fp-5, -0x1.3b4af282dda95p-7,  0x1.d919c52416887p-8,   -0x1.317113a4cec4ap-10,
    -0x1.c364f8d446e6p-13, 0x1.0c8ab32ab34eap-13,  -0x1.51cfa7ea9c701p-16, -0x1.5038d6556a108p-20,
    0x1.3063b69c72545p-20, -0x1.aecc59dca8611p-23, 0x1.32e22a2576acap-28,
};
/// Stirling's series times x, in 1 / x^2
static constant real stirlingSeries[] = {
    0x1.5555555555555p-4,  -0x1.6c16c16c16c17p-9,  0x1.a01a01a01a01ap-11, -0x1.3813813813814p-11,
    0x1.b951e2b18ff23p-11, -0x1.f6ab0d9993c7dp-10, 0x1.a41a41a41a41ap-8,
};
/// (ln(2 pi) - 1) / 2
static constant real stirlingConstant = 0x1.acfe390c97d69p-2;

#endif

/// 2 / pi, after a word of zeros
static constant ulong twoOverPiBits[] = {
    0UL,
    11743562013128004905UL,
    18169587780923219392UL,
    15808362127397457985UL,
    18325537948574664033UL,
    13196794004601950944UL,
    452944820249399836UL,
    18311050168422213438UL,
    16754012890938950788UL,
    16833452818741296705UL,
    4148332274289687028UL,
    11278244420634880059UL,
    2303758334597371919UL,
    17235013589178936607UL,
    7869616827067468215UL,
    5712322887342352941UL,
    8441921394348257659UL,
    4397547296490951402UL,
    7780917995555872008UL,
    6197850593633725355UL,
};
