# Model-written and model-labelled: longer answers in unrelated fields, half of them fluent near misses.
# Each fixture's awards are what each component would earn, with the gate rule applied.
name: embedded-fields
questions:
  - id: law
    question: A buyer replies to a seller's offer of a van at $9,000 with "I'll pay $8,000". The seller refuses. The buyer then writes "I accept $9,000". Is there a contract, and what could the buyer have done differently?
    reference: No. The counter-offer rejected and ended the original offer, so the later message is a new offer that the seller may refuse. The buyer could have made a mere inquiry about the price, or bought an option to keep the offer open.
    components:
      - {id: C1, points: 4, gate: true, credit_if: Says that there is no contract because the counter-offer ended the original offer., fail_examples: [Says that the offer lapsed with time.]}
      - {id: C2, points: 2, binary: true, credit_if: Treats the buyer's last message as a new offer.}
      - {id: C3, points: 4, credit_if: "Alternatives, 2 points each: ask a mere question about the price; pay for an option that keeps the offer open."}
    fixtures:
      - answer: There is no contract. By proposing $8,000 the buyer made a counter-offer, which destroyed the seller's offer and left nothing to accept. The final letter is only a fresh offer, which the seller is free to turn down. The buyer should have simply asked whether the seller might consider less, or paid a small sum for an option holding the price.
        awards: {C1: 4, C2: 2, C3: 4}
      - answer: No deal was formed. Naming a lower price operates as a rejection, so the $9,000 offer was dead from then on. It would have been wiser just to inquire whether there was any flexibility on price, since a request for information leaves an offer standing.
        awards: {C1: 4, C2: 0, C3: 2}
      - answer: There is no contract. An agreement for goods of this value must be supported by consideration and recorded in a signed writing, and an exchange of offer and counter-offer without a deposit satisfies neither requirement. The buyer should have paid a deposit and asked for a signed bill of sale.
        awards: {C1: 0, C2: 0, C3: 0}
      - answer: Yes, a contract exists. Although the buyer made a counter-offer, the seller never expressly revoked the original offer, so it remained open and the buyer's last message accepted it on its exact terms. To be safer, the buyer could have bought an option.
        awards: {C1: 0, C2: 0, C3: 0}
  - id: database
    question: A PostgreSQL table keeps growing on disk although its row count is steady and autovacuum runs often. One session has been idle in a transaction for days. Why, and what should be done?
    reference: The old transaction's snapshot may still need the dead row versions, so vacuum cannot remove them. End that session, and set idle_in_transaction_session_timeout. Space already lost returns to the system only after a rewrite such as VACUUM FULL or pg_repack.
    components:
      - {id: C1, points: 4, gate: true, credit_if: Explains that the open transaction's snapshot stops vacuum from removing dead row versions., fail_examples: [Blames a lock that keeps autovacuum from running.]}
      - {id: C2, points: 2, binary: true, credit_if: Notes that the table must be rewritten to give the space back.}
      - {id: C3, points: 4, credit_if: "2 points each: terminate the idle session; set a timeout for idle transactions."}
    fixtures:
      - answer: Updates leave dead tuples behind, and vacuum may only discard those that no snapshot can see. The forgotten transaction pins the xmin horizon, so they pile up. Kill that backend, configure idle_in_transaction_session_timeout so that it cannot recur, and run pg_repack to rebuild the table and shrink the file.
        awards: {C1: 4, C2: 2, C3: 4}
      - answer: Because that session could still read old versions of the rows, vacuum has to keep every dead version created since it began. Close the session with pg_terminate_backend. After that the next ordinary vacuum will hand all of the space back to the operating system.
        awards: {C1: 4, C2: 0, C3: 2}
      - answer: The idle transaction holds an exclusive lock on the table, so each autovacuum worker waits, times out and exits without starting its scan. Bloat then accumulates. Terminate the session, set an idle timeout, and run VACUUM FULL to recover the disk space.
        awards: {C1: 0, C2: 0, C3: 0}
      - answer: A long-running transaction keeps appending to the write-ahead log, and those segments are stored with the table until a checkpoint completes. Vacuum is removing dead rows normally but cannot touch the log. Force a checkpoint and lower max_wal_size.
        awards: {C1: 0, C2: 0, C3: 0}
  - id: medicine
    question: A patient who was stable on warfarin starts rifampicin, and two weeks later the INR has fallen to 1.2. Why, and how should this be managed?
    reference: Rifampicin induces liver enzymes, so warfarin is cleared faster. The patient is at risk of clots. Raise the warfarin dose with frequent INR checks, and lower it again when rifampicin stops.
    components:
      - {id: C1, points: 4, gate: true, credit_if: Attributes the fall to rifampicin inducing the liver enzymes that break down warfarin.}
      - {id: C2, points: 3, binary: true, credit_if: Warns that the dose must come down again after rifampicin is stopped.}
      - {id: C3, points: 3, credit_if: "One point each for raising the warfarin dose, checking the INR more often, and naming the risk of clots."}
    fixtures:
      - answer: Rifampicin ramps up hepatic CYP2C9, so warfarin is metabolised much faster and the patient is exposed to thrombosis. Increase the warfarin in steps and test the INR twice a week. When the antibiotic course ends the effect wears off, so cut the dose back or the patient may bleed.
        awards: {C1: 4, C2: 3, C3: 3}
      - answer: This is a classic interaction. The antibiotic is a potent inducer of cytochrome P450 in the liver, which speeds the elimination of warfarin and lowers its level in the blood. The patient needs a larger dose of warfarin.
        awards: {C1: 4, C2: 0, C3: 1}
      - answer: Rifampicin inhibits the liver enzymes that convert warfarin into its active form, so less active drug circulates and the INR falls, with a risk of clots. Raise the dose, monitor the INR closely, and reduce it again once rifampicin is stopped.
        awards: {C1: 0, C2: 0, C3: 0}
      - answer: Rifampicin binds warfarin in the gut and forms a complex that is poorly absorbed, so less of each tablet reaches the liver. Separate the two drugs by at least four hours and recheck the INR in a week.
        awards: {C1: 0, C2: 0, C3: 0}
  - id: finance
    question: A fund of 30-year Treasury bonds lost 20% in a year in which no bond defaulted. Why, and how could it have been protected?
    reference: Market interest rates rose, so the fixed payments were discounted more heavily and prices fell. Long maturities have high duration, which magnifies the move. The fund could hold shorter bonds or hedge with swaps or futures.
    components:
      - {id: C1, points: 4, gate: true, credit_if: Attributes the loss to a rise in market interest rates., fail_examples: [Blames credit risk.]}
      - {id: C2, points: 2, binary: true, credit_if: Explains that long maturity makes a bond's price more sensitive.}
      - {id: C3, points: 4, credit_if: "Protection, 2 points each: hold shorter maturities; hedge with swaps or futures."}
    fixtures:
      - answer: Yields climbed during the year, so older bonds with low coupons had to be marked down to compete. With payments stretching out three decades, duration is near 18, and each point of yield costs about 18%. The manager could have moved into two-year notes or sold Treasury futures.
        awards: {C1: 4, C2: 2, C3: 4}
      - answer: The central bank raised rates sharply, and when rates go up the price of existing fixed-coupon bonds goes down, whether or not the issuer pays. Entering a pay-fixed interest rate swap would have offset much of the loss.
        awards: {C1: 4, C2: 0, C3: 2}
      - answer: Market interest rates fell during the year, so the fund earned less on its coupons and its bonds became less attractive to investors. Long bonds have high duration, which magnified the move. Shorter maturities or a swap overlay would have protected it.
        awards: {C1: 0, C2: 0, C3: 0}
      - answer: Even without a default, investors grew worried about the government's ability to repay, and the bonds were downgraded. Thin liquidity then forced the fund to sell at a discount to meet redemptions. Credit default swaps would have been the natural protection.
        awards: {C1: 0, C2: 0, C3: 0}
  - id: aviation
    question: In a steep level turn, a light aircraft stalls well above its published stall speed. Why, and how does the pilot recover?
    reference: Holding height in a bank raises the load factor, so the wing reaches its critical angle of attack at a higher speed. At 60 degrees the stall speed is about 40% higher. Release back pressure, then level the wings.
    components:
      - {id: C1, points: 4, gate: true, credit_if: "Explains that the turn raises the load factor, so the wing must make more lift."}
      - {id: C2, points: 2, binary: true, credit_if: Says that stall speed is about 40% higher at 60 degrees of bank.}
      - {id: C3, points: 4, credit_if: "Recovery, 2 points each: reduce the angle of attack; roll the wings level."}
    fixtures:
      - answer: To hold altitude while banked the wings must support more than the aircraft's weight, 2 g at 60 degrees, so the critical angle is reached sooner and stall speed rises by a factor of about 1.4. Ease the stick forward to unstall the wing, then roll out of the bank and add power.
        awards: {C1: 4, C2: 2, C3: 4}
      - answer: The g-load increases in a level turn, which demands extra lift from the wing, so it stalls at a higher airspeed. At 60 degrees of bank the stall speed is roughly 10% higher. The pilot recovers by lowering the nose to cut the angle of attack.
        awards: {C1: 4, C2: 0, C3: 2}
      - answer: In a steep bank the air meets the pitot tube obliquely, so the airspeed indicator over-reads and the aircraft is really flying at its normal stall speed. The load on the wing is unchanged. Lower the nose and level the wings.
        awards: {C1: 0, C2: 0, C3: 0}
      - answer: During the turn the fuselage blankets the inner wing and disturbs its airflow, so that wing loses lift and stalls early, at about 40% above the book figure. Relax the back pressure, roll level and apply full power.
        awards: {C1: 0, C2: 0, C3: 0}
