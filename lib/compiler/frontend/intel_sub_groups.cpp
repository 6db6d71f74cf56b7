#include "frontend/intel_sub_groups.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

using namespace clang;

namespace weft {
namespace {

class Overloads {
public:
  Overloads(ASTContext &context, IdentifierInfo &name, SourceLocation place)
      : context_(context), name_(name), place_(place) {
    StringRef rest = name.getName().drop_front(intelSubGroupPrefix.size());
    if (rest.consume_front("block_read"))
      addBlockAccesses(rest, /*writes=*/false);
    else if (rest.consume_front("block_write"))
      addBlockAccesses(rest, /*writes=*/true);
    else if (llvm::is_contained({"broadcast", "shuffle", "shuffle_xor"}, rest))
      addShuffles(1);
    else if (rest == "shuffle_down" || rest == "shuffle_up")
      addShuffles(2);
    else if ((rest.consume_front("reduce_") || rest.consume_front("scan_exclusive_") ||
              rest.consume_front("scan_inclusive_")) &&
             llvm::is_contained({"add", "min", "max"}, rest))
      for (const QualType type : shortIntegers()) add(type, {type});
  }

  llvm::SmallVector<NamedDecl *, 0> all;

private:
  llvm::SmallVector<QualType, 11> shortIntegers() const {
    return {context_.CharTy, context_.UnsignedCharTy, context_.ShortTy, context_.UnsignedShortTy};
  }

  QualType vectorOf(QualType element, unsigned width) const {
    return width == 1 ? element : context_.getExtVectorType(element, width);
  }

  void addShuffles(unsigned sources) {
    auto elements = shortIntegers();
    elements.append({context_.IntTy, context_.UnsignedIntTy, context_.LongTy,
                     context_.UnsignedLongTy, context_.HalfTy, context_.FloatTy,
                     context_.DoubleTy});
    for (const QualType element : elements)
      for (const unsigned width : {1, 2, 3, 4, 8, 16}) {
        llvm::SmallVector<QualType, 3> parameters(sources, vectorOf(element, width));
        parameters.push_back(context_.UnsignedIntTy);
        add(parameters.front(), parameters);
      }
  }

  /// `suffix` is the element's type and then the width, as in `_us4`. Either may be left out.
  void addBlockAccesses(StringRef suffix, bool writes) {
    const unsigned bits = suffix.consume_front("_uc")   ? 8
                          : suffix.consume_front("_us") ? 16
                          : suffix.consume_front("_ul") ? 64
                                                        : (suffix.consume_front("_ui"), 32);
    unsigned width = 1;
    if (!suffix.empty() && (suffix.getAsInteger(10, width) || !llvm::isPowerOf2_32(width) ||
                            width == 1 || width > (bits < 32 ? 16 : 8)))
      return;
    const QualType element = context_.getIntTypeForBitwidth(bits, /*Signed=*/false);
    const QualType data = vectorOf(element, width), position = vectorOf(context_.IntTy, 2);
    const QualType pointer = context_.getPointerType(context_.getAddrSpaceQualType(
        writes ? element : element.withConst(), LangAS::opencl_global));
    if (writes) {
      add(context_.VoidTy, {pointer, data});
      for (const QualType image : {context_.OCLImage2dWOTy, context_.OCLImage2dRWTy})
        add(context_.VoidTy, {image, position, data});
    } else {
      add(data, {pointer});
      for (const QualType image : {context_.OCLImage2dROTy, context_.OCLImage2dRWTy})
        add(data, {image, position});
    }
  }

  void add(QualType result, llvm::ArrayRef<QualType> types) {
    const FunctionProtoType::ExtProtoInfo convention(
        context_.getDefaultCallingConvention(/*IsVariadic=*/false, /*IsCXXMethod=*/false));
    auto *function = FunctionDecl::Create(
        context_, context_.getTranslationUnitDecl(), place_, place_, &name_,
        context_.getFunctionType(result, types, convention), nullptr, SC_Extern);
    llvm::SmallVector<ParmVarDecl *, 3> parameters;
    for (const QualType type : types) {
      parameters.push_back(ParmVarDecl::Create(context_, function, {}, {}, nullptr, type, nullptr,
                                               SC_None, nullptr));
      parameters.back()->setScopeInfo(0, parameters.size() - 1);
    }
    function->setParams(parameters);
    function->setImplicit();
    function->addAttr(ConvergentAttr::CreateImplicit(context_));
    if (!context_.getLangOpts().CPlusPlus)
      function->addAttr(OverloadableAttr::CreateImplicit(context_));
    all.push_back(function);
  }

  ASTContext &context_;
  IdentifierInfo &name_;
  SourceLocation place_;
};

} // namespace

llvm::SmallVector<NamedDecl *, 0>
declareIntelSubGroupFunction(ASTContext &context, IdentifierInfo &name, SourceLocation place) {
  return Overloads(context, name, place).all;
}

} // namespace weft
