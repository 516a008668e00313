"""Formulas as their authors would first write them. Each has a fault in its value or its gradient."""

# The rules and the search were developed on these.
DEVELOPMENT = {
    "softplus": "log(1+exp(x))",
    "softplus, beta 5": "log(1+exp(5*x))/5",
    "shifted softplus": "log(0.5*exp(x)+0.5)",
    "log-sigmoid": "log(1/(1+exp(-x)))",
    "sigmoid": "exp(x)/(1+exp(x))",
    "bipolar sigmoid": "(1-exp(-x))/(1+exp(-x))",
    "tanh": "(exp(2*x)-1)/(exp(2*x)+1)",
    "soft cap": "30*(exp(x/30)-exp(-x/30))/(exp(x/30)+exp(-x/30))",
    "SiLU": "x*exp(x)/(1+exp(x))",
    "quick GELU": "x/(1+exp(-1.702*x))",
    "GELU": "0.5*x*(1+erf(x/sqrt(2)))",
    "GELU, tanh form": "0.5*x*(1+tanh(0.7978845608*(x+0.044715*x*x*x)))",
    "Mish": "x*tanh(log(1+exp(x)))",
    "Mish as a ratio": "x*(exp(x)*(exp(x)+2))/(exp(x)*(exp(x)+2)+2)",
    "Serf": "x*erf(log(1+exp(x)))",
    "TeLU": "x*tanh(exp(x))",
    "Logish": "x*log(1+1/(1+exp(-x)))",
    "LiSHT": "x*(exp(x)-exp(-x))/(exp(x)+exp(-x))",
    "tanhshrink": "x-tanh(x)",
    "log-cosh": "log(cosh(x))",
    "ELU": "where(x>0,x,exp(x)-1)",
    "SELU": "1.0507*(max(x,0)+min(0,1.67326*(exp(x)-1)))",
    "hard swish": "x*min(max(x+3,0),6)/6",
    "squareplus": "(x+sqrt(x*x+4))/2",
    "pseudo-Huber": "sqrt(1+x*x)-1",
    "bent identity": "(sqrt(x*x+1)-1)/2+x",
    "ISRU": "x/sqrt(1+x*x)",
    "arcsinh": "log(x+sqrt(x*x+1))",
    "signed log": "where(x>0,log(1+x),-log(1-x))",
    "softsign": "x/(1+abs(x))",
    "Bernoulli function": "x/(1-exp(-x))",
    "complementary log-log": "1-exp(-exp(x))",
}

# These were written once the rules and the search were frozen, and neither has been changed for them.
HELD_OUT = {}
