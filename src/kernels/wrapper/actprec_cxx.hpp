/* Wraps a C++ function or function object, whose signature the templates deduce. This comes before the user's file. It
 * includes no header that declares mathematical functions, since their overloads could change what that file means. */
#pragma once
#pragma GCC system_header

#include <actprec_abi.h>

#include <type_traits>
#include <utility>

namespace actprec
{

/* The type of a scalar, or of a vector's lanes. */
template <class T, class = void> constexpr actprec_element element = ACTPREC_NONE;
template <class T>
constexpr actprec_element element<T, std::enable_if_t<std::is_scalar<T>::value == std::is_class<T>::value,
                                                      std::void_t<decltype(std::declval<T &>()[0])>>> =
    element<std::decay_t<decltype(std::declval<T &>()[0])>>;
template <> inline constexpr actprec_element element<float> = ACTPREC_FLOAT;
template <> inline constexpr actprec_element element<double> = ACTPREC_DOUBLE;
template <> inline constexpr actprec_element element<unsigned char> = ACTPREC_BITS8;
template <> inline constexpr actprec_element element<unsigned short> = ACTPREC_BITS16;
template <> inline constexpr actprec_element element<unsigned> = ACTPREC_BITS32;
#ifdef __FLT16_MAX__
template <> inline constexpr actprec_element element<_Float16> = ACTPREC_HALF;
#endif
#ifdef __BFLT16_MAX__
template <> inline constexpr actprec_element element<__bf16> = ACTPREC_BFLOAT16;
#endif

/* What a parameter is, or points to. */
template <class P> using item = std::remove_cv_t<std::remove_pointer_t<std::decay_t<P>>>;

template <class P> constexpr size_t lanes()
{
    constexpr size_t sizes[] = {1, 4, 8, 2, 2, 1, 2, 4};
    return sizeof(item<P>) / sizes[element<item<P>>];
}

/* A parameter is an input array (c, for const), another array (p), a count (n), or of no use to an array kernel. */
template <class P> constexpr char kind()
{
    if (!std::is_pointer<P>::value)
        return std::is_integral<P>::value ? 'n' : '?';
    return std::is_const<std::remove_pointer_t<P>>::value ? 'c' : 'p';
}

struct shape {
    const char *kinds, *roles;
};

constexpr shape shapes[] = {{"cpn", "xyn"},   {"ppn", "xyn"}, {"npc", "nyx"},   {"npp", "nyx"},
                            {"pcn", "yxn"},   {"ncp", "nxy"}, {"ccpn", "xuyn"}, {"npcc", "nyxu"},
                            {"pccn", "yxun"}, {"pn", "yn"},   {"np", "ny"}};

template <class... P> constexpr const char *roles_of()
{
    const char kinds[] = {kind<P>()..., '\0'};
    for (const shape &known : shapes)
        for (size_t k = 0; known.kinds[k] == kinds[k]; k++)
            if (!kinds[k])
                return known.roles;
    return "";
}

template <class... P> constexpr actprec_element element_in_role(char role, actprec_element otherwise = ACTPREC_NONE)
{
    const actprec_element elements[] = {element<item<P>>...};
    for (size_t k = 0; roles_of<P...>()[k]; k++)
        if (roles_of<P...>()[k] == role)
            return elements[k];
    return otherwise;
}

/* A __global__ function runs as one block that has a thread for each element. */
struct threads {
    unsigned index, count;
    bool asked; /* the function has read its index */
};
inline threads block = {0, 1, false};

template <class Call> void for_each_thread(size_t count, Call call)
{
    block = {0, unsigned(count), false};
    do
        call();
    while (block.asked && ++block.index < block.count);
}

template <class Kernel, class... P> struct array_kernel {
    /* An array of vectors is counted in vectors. */
    static constexpr size_t width = (0 | ... | (std::is_pointer<P>::value ? lanes<P>() : 0));

    template <class T> static T counted(T argument)
    {
        if constexpr (std::is_integral<T>::value)
            return block.count = (argument + width - 1) / width;
        else
            return argument;
    }

    static void run(P... arguments)
    {
        for_each_thread(0, [&] { Kernel::call(counted(arguments)...); });
    }

    static struct actprec_wrapper wrapper()
    {
        constexpr actprec_element y = element_in_role<P...>('y'), x = element_in_role<P...>('x', y);
        static_assert(x && y && element_in_role<P...>('u', x) && !(width & (width - 1)), ACTPREC_WRONG_SIGNATURE);
        return {{x, element_in_role<P...>('u'), y}, roles_of<P...>(), (void (*)())run};
    }
};

/* A parameter of an empty class, such as a tag, is given its only value. */
template <class Kernel, class Y, class X = void *, class... Rest> struct scalar_kernel {
    template <class P> static constexpr bool is_tag = std::is_empty<item<P>>::value;
    template <class P> static constexpr bool is_like_y = element<std::decay_t<P>> && lanes<P>() == lanes<Y>();

    template <class P> static item<P> argument(const void *array, size_t i)
    {
        if constexpr (is_tag<P>)
            return {};
        else
            return static_cast<const item<P> *>(array)[i];
    }

    static void run(const void *x, const void *u, item<Y> *y, size_t n, volatile size_t *position)
    {
        for (size_t i = 0; i * lanes<Y>() < n; i++) {
            *position = i * lanes<Y>();
            y[i] = Kernel::call(argument<X>(x, i), argument<Rest>(u, i)...);
        }
    }

    static struct actprec_wrapper wrapper()
    {
        static_assert(is_like_y<Y> && is_like_y<X> && (... && (is_tag<Rest> || is_like_y<Rest>)) &&
                          (0 + ... + !is_tag<Rest>) <= 1,
                      ACTPREC_WRONG_SIGNATURE);
        constexpr actprec_element u = actprec_element((0 | ... | element<item<Rest>>));
        return {{element<item<X>>, u, element<item<Y>>}, "xuynp", (void (*)())run};
    }
};

template <class Kernel, class Y, class... P> struct actprec_wrapper deduce(Y (*)(P...))
{
    if constexpr (std::is_void<Y>::value || (... || std::is_pointer<P>::value))
        return array_kernel<Kernel, P...>::wrapper();
    else
        return scalar_kernel<Kernel, Y, P...>::wrapper();
}

template <class Kernel, class Y, class C, class... P> struct actprec_wrapper deduce(Y (C::*)(P...))
{
    return deduce<Kernel>(static_cast<Y (*)(P...)>(nullptr));
}

template <class Kernel, class Y, class C, class... P> struct actprec_wrapper deduce(Y (C::*)(P...) const)
{
    return deduce<Kernel>(static_cast<Y (*)(P...)>(nullptr));
}

template <auto function> struct function_kernel {
    template <class... A> static auto call(A... arguments)
    {
        return function(arguments...);
    }
};

template <class Functor> struct functor_kernel {
    template <class... A> static auto call(A... arguments)
    {
        return Functor()(arguments...);
    }
};

template <auto function> struct actprec_wrapper wrap()
{
    return deduce<function_kernel<function>>(function);
}

template <class Functor> struct actprec_wrapper wrap()
{
    return deduce<functor_kernel<Functor>>(&Functor::operator());
}

} // namespace actprec

extern "C" ACTPREC_EXPORTED const struct actprec_wrapper actprec_wrapper;
