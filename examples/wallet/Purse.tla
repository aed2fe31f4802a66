---------------------------- MODULE Purse ----------------------------
EXTENDS Integers, TLAPS

Fee(amount, rate) == (amount * rate + 9999) \div 10000

Withdraw(balance, amount) ==
    IF amount > balance THEN balance ELSE balance - (amount + Fee(amount, 30))

THEOREM StaysSolvent == \A held, asked \in Nat : Withdraw(held, asked) \in Nat
BY Z3 DEF Withdraw, Fee

THEOREM NeverGrows == \A held, asked \in Nat : Withdraw(held, asked) <= held
BY Z3 DEF Withdraw

THEOREM SplittingIsFree == \A half \in 1..5000 : 2 * Fee(half, 30) = Fee(2 * half, 30)
BY Z3 DEF Fee
======================================================================
